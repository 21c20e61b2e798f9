//! A sweep's page, and names that must stay text in it.

use std::process::Command;

use super::{read, sweep};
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
    let page = scratch.write("read.html", read(&scratch, "out/index.html").replace("</body>", READER));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--enable-logging=stderr",
        "--dump-dom",
    ]);
    let output =
        chromium.arg(format!("--user-data-dir={}", scratch.path("profile").display())).arg(page).output().unwrap();
    let [dom, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());

    assert!(!log.contains(":CONSOLE"), "{log}");
    let fewest_cycles = rows.iter().map(|row| row["cycles"].parse::<u64>().unwrap()).min().unwrap();
    let on_front = rows.iter().filter(|row| row["pareto"] == "true").count();
    let expected = format!(
        "Rows 1 to 100 of 10,000|Rows 101 to 200 of 10,000|16KiB|{fewest_cycles}|Rows 1 to 50 of 50|Rows 0 to 0 of 0|{on_front}|tilesim run"
    );
    assert_eq!(dom.split(['<', '>']).skip_while(|&part| part != "title").nth(1), Some(expected.as_str()));
}
