//! What messages, headings and explanations say must be true of the run at hand.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::Scratch;

#[test]
fn only_a_close_name_is_offered() {
    let scratch = Scratch::new();
    let refusal = |options: &str| {
        let (code, _, errors) = scratch.run(&format!("run --points 20 --samples 2 --sampler {options}"));
        assert_eq!(code, 2, "{options}");
        errors
    };
    for (options, nearest) in [
        ("fsp", "fps"),
        ("rand", "random"),
        ("pruned", "pruned-fps"),
        ("fps --set ways=2", "l1.ways"),
        ("fps --set l2.size=2", "l2.bank_size"),
        ("fps --set clock=2", "clock_mhz"),
        ("fps --hw Scrachpad", "scratchpad"),
    ] {
        assert!(refusal(options).contains(&format!("did you mean `{nearest}`?")), "{}", refusal(options));
    }
    for (options, listed) in [
        ("gemm", "random"),
        ("npdu:q=1", "argmax"),
        ("fps --group octree", "kmeans"),
        ("fps --hw skylake", "transmuter"),
        ("fps --order hilbert", "morton"),
        ("fps --set l1.replacement=belady", "lru, fifo"),
        ("fps --set l1.assoc=2", "l1.ways"),
        ("fps --set voltage=1", "clock_mhz"),
    ] {
        let errors = refusal(options);
        assert!(!errors.contains("did you mean") && errors.contains(listed), "{errors}");
    }
}

#[test]
fn an_empty_machine_file_is_refused() {
    let (scratch, job) = (Scratch::new(), "run --points 20 --samples 2 --sampler fps --hw");
    scratch.write("child.toml", "extends = 'empty.toml'");
    for text in ["", " \r\n\n", "\u{feff}", "# tiles = 2\n", "[l1]\n"] {
        scratch.write("empty.toml", text);
        for file in ["empty.toml", "child.toml"] {
            scratch.assert_refused(&format!("{job} {file}"), &["empty.toml: it is empty"]);
        }
    }
    scratch.write("empty.toml", "version = 1");
    scratch.output(&format!("{job} child.toml"));
}

#[test]
fn the_heading_says_what_the_latency_includes() {
    let heading = |options| Scratch::new().output(&format!("run --points 50 --samples 4 --sampler fps {options}"));
    assert!(heading("").contains("Latency is that of sampling alone."));
    assert!(heading("--group knn:k=4").contains("Latency is that of sampling and grouping together."));
}

#[test]
fn the_farthest_reuse_distance_is_that_of_the_whole_loop() {
    let scratch = Scratch::new();
    // Just past a size that three digits would round down to, in each range of them.
    for lines in [16, 17, 161, 2048, 2049, 16_385] {
        scratch.write("loop", (0..2 * lines).map(|n| format!("r {:x} 4\n", n % lines * 64)).collect::<String>());
        let text = scratch.output("replay loop --set l1.banks=1 --set l1.bank_size=256 --explain");
        let advice: Vec<_> = text.split(" for the farthest").next().unwrap().rsplit(' ').take(2).collect();
        let said = advice[1].parse::<f64>().unwrap() * if advice[0] == "MiB" { 1024.0 * 1024.0 } else { 1024.0 };
        assert!((1.0..1.011).contains(&(said / f64::from(64 * lines))), "{advice:?} for {lines} lines");
    }
}

#[test]
fn a_run_of_hours_says_so_at_its_start_off_a_terminal() {
    let job = "run --cloud room:rows=256,columns=1024 --samples 200000 --sampler fps --gpes 1 --hw no-cache";
    let mut child =
        Command::new(env!("CARGO_BIN_EXE_tilesim")).args(job.split(' ')).stderr(Stdio::piped()).spawn().unwrap();
    let errors = BufReader::new(child.stderr.take().unwrap());
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(errors.lines().next()));
    // The limit only keeps a failure from taking those hours.
    let first = receiver.recv_timeout(std::time::Duration::from_secs(120));
    child.kill().and_then(|()| child.wait()).unwrap();
    let first = first.unwrap().unwrap().unwrap();
    assert!(first.starts_with("This is a long run") && first.contains("sampling will take about"), "{first}");
    assert_eq!(Scratch::new().run("run --points 50 --samples 4 --sampler fps").2, "");
}
