//! A sweep's page, and names that must stay text in it.

use std::process::Command;

use super::{number, read, sweep};
use crate::support::Scratch;

#[test]
#[cfg(unix)]
fn a_cloud_with_an_awkward_name_stays_text_everywhere() {
    let (scratch, name) = (Scratch::new(), "=1+1 <b>$(x)'s.xyz");
    scratch.write(name, super::spiral(100, 0.3));
    scratch.write("b.xyz", super::spiral(200, 0.3));
    for clouds in [format!("\"{name}\""), format!("\"{name}\", \"b.xyz\"")] {
        let rows =
            sweep(&scratch, &format!("sampler = \"fps\"\nsamples = 8\n[axes]\ncloud = [{clouds}]\ngpes = [1, 2]"));
        assert_eq!(rows[0]["cloud"], format!("'{name}"));
        let files = scratch.path("out").read_dir().unwrap().map(|file| file.unwrap().path());
        for (text, path) in files.filter_map(|path| Some((std::fs::read_to_string(&path).ok()?, path))) {
            match path.extension().unwrap_or_default().to_str().unwrap() {
                "html" | "svg" => assert!(!text.contains("<b>"), "{path:?}"),
                "csv" => assert!(text.split(['\n', ',', '"']).all(|cell| !cell.starts_with('=')), "{path:?}"),
                _ => {}
            }
        }
        assert!(read(&scratch, "out/index.html").contains("=1+1 &lt;b&gt;$(x)"));

        let row: serde_json::Value =
            serde_json::from_str(read(&scratch, "out/results.jsonl").lines().next().unwrap()).unwrap();
        let script = format!("{} --json", row["command"].as_str().unwrap().replacen("tilesim", "\"$0\"", 1));
        let run = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_tilesim")])
            .current_dir(scratch.path(""))
            .output();
        let run: serde_json::Value = serde_json::from_slice(&run.unwrap().stdout).unwrap();
        assert_eq!((&run["cloud"], &run["cycles"]), (&name.into(), &row["cycles"]));
    }
}

/// Acts as a reader would, and leaves what it saw in the page's title.
const READER: &str = r##"<script>
const seen = [];
const top1 = (name) => document.querySelector("#rows tbody tr").cells[columns.indexOf(name)].textContent;
const click = (name) => [...document.querySelectorAll("#rows th button")].find((b) => b.textContent === name).click();
const type = (input, text) => { input.value = text; input.dispatchEvent(new Event("input")); };
const box = (name) => document.querySelector(`[aria-label="Filter by ${name}"]`);
const count = () => seen.push(document.getElementById("shown").value);
count();
document.getElementById("next").click(); count();
click("l1.bank_size"); click("l1.bank_size"); seen.push(top1("l1.bank_size"));
click("cycles"); seen.push(top1("cycles").replaceAll(",", ""));
type(box("l1.bank_size"), ">=2KiB"); type(box("clock_mhz"), "=100"); count();
type(document.getElementById("search"), "no such text"); count();
for (const input of document.querySelectorAll("input:not([type=checkbox])")) type(input, "");
document.getElementById("front-only").click(); seen.push(document.getElementById("shown").value.split(" of ")[1]);
document.querySelector("#rows tbody tr").click(); seen.push(document.getElementById("command").textContent.slice(0, 11));
document.title = seen.join("|");
</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_10_000_points_sorts_and_filters_with_no_console_error() {
    let scratch = Scratch::new();
    let (clocks, samples): (Vec<_>, Vec<_>) = ((1..=100).map(|step| 100 * step).collect(), (1..=25).collect());
    let text = format!(
        "sampler = \"stride\"\npoints = 64\ntiles = 1\ngpes_per_tile = 2\n[axes]\nclock_mhz = {clocks:?}\nsamples = {samples:?}\n\
         \"l1.bank_size\" = [512, \"16KiB\", \"1KiB\", \"2KiB\"]"
    );
    let rows = sweep(&scratch, &text);
    let seen = title_after(&scratch, &read(&scratch, "out/index.html").replace("</body>", READER));
    let fewest_cycles = rows.iter().map(|row| row["cycles"].parse::<u64>().unwrap()).min().unwrap();
    let on_front = rows.iter().filter(|row| row["pareto"] == "true").count();
    let expected = format!(
        "Rows 1 to 100 of 10,000|Rows 101 to 200 of 10,000|16KiB|{fewest_cycles}|Rows 1 to 50 of 50|Rows 0 to 0 of 0|{on_front}|tilesim run"
    );
    assert_eq!(seen, expected);
}

/// Opens `html` in Chromium, which must log nothing, and returns the title that its scripts leave.
fn title_after(scratch: &Scratch, html: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--no-sandbox", "--disable-background-networking", "--enable-logging=stderr"]);
    chromium.args(["--allow-file-access-from-files", "--virtual-time-budget=20000", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    let output = chromium.arg(scratch.write("read.html", html)).output().unwrap();
    let [dom, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!log.contains(":CONSOLE"), "{log}");
    dom.split(['<', '>']).skip_while(|&part| part != "title").nth(1).unwrap().into()
}

/// 24 rows. Two of the sizes are one, spelt in two ways.
const FILTERED: &str = "points = 2048\nsamples = 256\ntiles = 1\n[axes]\nsampler = [\"fps\", \"afps:m=4\"]\n\
                        gpes_per_tile = [2, 4]\nclock_mhz = [500, 1000]\n\"l1.bank_size\" = [\"4KiB\", \"64KiB\", 4096]";

/// Runs `script` on the page of the sweep, after helpers for acting as a reader. It returns what `script` has seen.
fn as_reader(scratch: &Scratch, script: &str) -> Vec<String> {
    let helpers = READER.split_once("const count").unwrap().0;
    let ending = format!("{helpers}{script}\ndocument.title = seen.join(\"|\");</script>");
    title_after(scratch, &read(scratch, "out/index.html").replace("</body>", &ending))
        .split('|')
        .map(Into::into)
        .collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_filter_is_right_or_says_that_it_was_not_understood() {
    let scratch = Scratch::new();
    let rows = sweep(&scratch, FILTERED);
    let rows_where =
        |name, holds: &dyn Fn(f64) -> bool| Some(rows.iter().filter(|row| holds(number(row, name))).count());
    let [cycles, seconds] = ["cycles", "seconds"].map(|name| number(&rows[0], name));
    // Just short of the first row's cycles if M is a million, and past them if it is 2²⁰.
    let millions = format!("<{}M", (cycles - 1.0) / 1e6);
    let milliseconds = format!("{:.2} ms", seconds * 1e3);
    let cases = [
        ("cycles", millions.as_str(), rows_where("cycles", &|other| other < cycles - 1.0)),
        ("cycles", ">= 900k", rows_where("cycles", &|cycles| cycles >= 9e5)),
        ("cycles", "<2,300,000", rows_where("cycles", &|cycles| cycles < 2.3e6)),
        ("seconds", "<3ms", rows_where("seconds", &|seconds| seconds < 3e-3)),
        ("seconds", ">1500 µs", rows_where("seconds", &|seconds| seconds > 1.5e-3)),
        ("seconds", &milliseconds, rows_where("seconds", &|other| format!("{:.2} ms", other * 1e3) == milliseconds)),
        ("energy_joules", "<200uJ", rows_where("energy_joules", &|joules| joules < 2e-4)),
        ("l1_hit_rate", ">99%", rows_where("l1_hit_rate", &|rate| rate > 0.99)),
        ("area_mm2", "<0.5 mm²", rows_where("area_mm2", &|area| area < 0.5)),
        ("clock_mhz", "1GHz", Some(12)),
        ("clock_mhz", "50", Some(0)),
        ("l1.bank_size", "4KiB", Some(16)),
        ("l1.bank_size", "!=4 kb", Some(8)),
        ("sampler", "fps", Some(24)),
        ("sampler", "=FPS", Some(12)),
        ("pareto", "yes", Some(rows.iter().filter(|row| row["pareto"] == "true").count())),
        ("search", "4KiB", Some(16)),
        ("search", "afps:m=4", Some(12)),
        ("search", "<3ms", None),
        ("area_mm2", "<3,5", None),
        ("area_mm2", "<0,500", None),
        ("cycles", "<3ms", None),
        ("cycles", "<3m", None),
        ("cycles", "1-5", None),
        ("cycles", "=>5", None),
        ("cycles", "<", None),
        ("seconds", "fast", None),
        ("sampler", "<fps", None),
        ("pareto", "1", None),
    ];
    let script = format!(
        r#"for (const [name, text] of {}) {{
          const input = box(name) ?? document.getElementById(name);
          type(input, text);
          const isRefused = document.getElementById("problem").textContent.includes("not understood");
          seen.push(isRefused ? "refused" : document.getElementById("shown").value.split(" of ")[1]);
          type(input, "");
        }}"#,
        serde_json::json!(cases.map(|(name, text, _)| [name, text]))
    );
    let seen = as_reader(&scratch, &script);
    assert_eq!(seen.len(), cases.len());
    for ((name, text, expected), seen) in cases.into_iter().zip(seen) {
        assert_eq!(seen, expected.map_or("refused".into(), |count| count.to_string()), "{text} on {name}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn every_value_finds_its_row_as_displayed_and_the_command_is_that_of_a_row_in_view() {
    let scratch = Scratch::new();
    sweep(&scratch, FILTERED);
    let script = r##"
      const lines = () => [...document.querySelectorAll("#rows tbody tr")];
      const texts = () => lines().map((line) => [...line.cells].map((cell) => cell.textContent));
      const missed = [];
      for (const row of texts().filter((_, number) => number % 5 === 0)) {
        columns.forEach((name, column) => ["", "="].forEach((sign) => {
          if (row[column] === "") return;
          type(box(name), sign + row[column]);
          if (!texts().some((other) => other.join() === row.join())) missed.push(`${name} ${sign}${row[column]}`);
          type(box(name), "");
        }));
      }
      seen.push(missed.join());
      const onShow = () => document.getElementById("command").textContent;
      lines()[0].click();
      const chosen = onShow();
      click("cycles");
      seen.push(onShow() === chosen && document.querySelector(".selected").cells[columns.indexOf("command")].textContent === chosen);
      type(box("sampler"), "afps");
      seen.push(onShow());"##;
    assert_eq!(as_reader(&scratch, script), ["", "true", ""]);
}

/// Filters the page in a frame, leaves it, and goes back. A frame has no back-forward cache, so the page loads anew.
const GOING_BACK: &str = r##"<title></title><iframe src="out/index.html"></iframe><script>
const frame = document.querySelector("iframe");
const inputs = () => [...frame.contentDocument.querySelectorAll("#search, #front-only, [aria-label='Filter by sampler']")];
const steps = [
  () => {
    for (const input of inputs()) {
      input.focus();
      if (input.type === "checkbox") input.click();
      else frame.contentDocument.execCommand("insertText", false, "afps");
    }
    frame.contentWindow.location.href = "elsewhere.html";
  },
  () => history.back(),
  () => {
    const looksSet = inputs().some((input) => (input.type === "checkbox" ? input.checked : input.value !== ""));
    const isApplied = !frame.contentDocument.getElementById("shown").value.endsWith(" of 24");
    document.title = looksSet === isApplied ? "they agree" : "they differ";
  },
];
frame.onload = () => setTimeout(steps.shift(), 500);
</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn after_back_the_filters_and_the_rows_agree() {
    let scratch = Scratch::new();
    sweep(&scratch, FILTERED);
    scratch.write("elsewhere.html", "Another page");
    assert_eq!(title_after(&scratch, GOING_BACK), "they agree");
}
