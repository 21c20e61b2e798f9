//! `tilesim report`, on small clouds.

use crate::support::Scratch;

const SMALL: &str = "--cloud room:rows=31,columns=67 --set tiles=1";
/// Scores, where the build has them, on as little as can be.
const QUICK: &str = "--limit 1 --seeds 1";

fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn the_report_has_every_figure_and_each_names_a_command_that_redraws_it() {
    let scratch = Scratch::new();
    scratch.output(&format!("report {SMALL} {QUICK} --out all"));
    let page = read(&scratch, "all/index.html");
    let mut expected = vec![
        "latency-by-sampler",
        "latency-vs-sectors",
        "speedup-vs-sectors",
        "latency-vs-points",
        "l1-hit-rate-vs-points",
        "l2-hit-rate-vs-points",
        "latency-vs-the-window",
        "latency-vs-the-window-with-sectors",
        "speedup-vs-gpes",
        "stalls",
        "transformer-stage",
        "latency-by-patchifier",
        "latency-by-faster-kernel",
        "picks",
        "gem5-error",
    ];
    if cfg!(feature = "model") {
        expected.extend(["accuracy-vs-latency", "accuracy-vs-sectors-in-each-order", "accuracy-by-patchifier"]);
    }
    for name in expected {
        assert!(page.contains(&read(&scratch, &format!("all/{name}.svg"))), "{name}");
        assert!(read(&scratch, &format!("all/{name}.csv")).lines().count() > 2, "{name}");
    }
    let captions: Vec<&str> = page.lines().filter(|line| line.starts_with("<figcaption>")).collect();
    assert!(captions.iter().all(|caption| caption.contains("Redraw: <code>tilesim report")));

    let caption = captions.iter().find(|caption| caption.contains("speedup-vs-sectors.svg")).unwrap();
    let command = caption.split(['<', '>']).find_map(|part| part.strip_prefix("tilesim ")).unwrap();
    scratch.output(&command.replace("&#x27;", ""));
    assert_eq!(read(&scratch, "sectors/speedup-vs-sectors.svg"), read(&scratch, "all/speedup-vs-sectors.svg"));
    assert!(!scratch.path("sectors/stalls.svg").exists());
}

#[test]
fn a_claim_shows_the_figure_that_run_gives_or_says_that_it_is_untested() {
    let scratch = Scratch::new();
    scratch.output(&format!("report {SMALL} {QUICK} --only claims --out claims"));
    let page = read(&scratch, "claims/index.html");
    let row = |claim: &str| page.lines().find(|line| line.contains(claim)).unwrap();
    let runs = scratch.output(&format!("run {SMALL} --points 2048 --sampler fps afps:m=32 --json"));
    let cycles = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["cycles"].as_f64().unwrap();
    let speedup = runs.lines().map(cycles).reduce(|fps, afps| fps / afps).unwrap();
    assert!(row("AFPS with M = 32 over FPS").contains(&format!("<td>29.8×</td><td>{speedup:.1}×</td><td>Agrees.")));
    assert!(row("Latency of FPS").contains("Differs. "));
    assert!(row("The same, 32K points").contains("Not tested"));
}

#[test]
fn a_reason_is_given_only_where_the_runs_support_it() {
    let verdicts = |options: &str| {
        let scratch = Scratch::new();
        scratch.output(&format!("report {SMALL} {QUICK} --only claims --out claims {options}"));
        let page = read(&scratch, "claims/index.html");
        ["Latency of FPS", "NPDU with k = 8 over FPS", "NPDU on 16 GPEs", "(M = 32) over FPS"]
            .map(|claim| page.lines().find(|line| line.contains(claim)).unwrap().to_string())
    };
    let unexplained = |row: &String| row.contains("Differs. These runs do not show why.");
    let [latency, ..] = verdicts("--set clock_mhz=10");
    assert!(unexplained(&latency), "{latency}");
    // 17 ms at 2 GHz on 16 GPEs, over 2,048 × 512 distances.
    let [latency, ..] = verdicts("--set clock_mhz=2000");
    assert!(latency.contains("At 2,000 MHz") && latency.contains("519 cycles"), "{latency}");
    // Messages, and not the scan, are what bounds NPDU here.
    let [_, npdu, scaling, both] = verdicts("--set queue.latency=500");
    assert!(unexplained(&npdu) && unexplained(&both) && scaling.contains("round of messages"), "{npdu}{scaling}{both}");
}

#[test]
#[cfg(feature = "model")]
fn the_claim_on_kmeans_names_the_model_that_scored_it() {
    let scratch = Scratch::new();
    scratch.output(&format!("report {SMALL} {QUICK} --only claims --out claims"));
    let page = read(&scratch, "claims/index.html");
    assert!(page.lines().find(|line| line.contains("k-means scores below")).unwrap().contains("for transformer-rooms"));
    let (others, kmeans) = page.split_once("The claim on k-means is in").unwrap();
    assert!(others.rsplit("claims on accuracy are in").next().unwrap().contains("for pointnet2-rooms"));
    assert!(kmeans.split('.').next().unwrap().contains("for transformer-rooms"));
}

#[test]
fn curves_stop_at_the_size_of_a_tiny_cloud_and_chip() {
    let scratch = Scratch::new();
    for points in [1, 20] {
        scratch.write("tiny.xyz", (0..points).map(|i| format!("{i} {} 0\n", i * i)).collect::<String>());
        scratch.output("report --cloud tiny.xyz --set tiles=1 --set gpes_per_tile=3 --out tiny");
        assert!(read(&scratch, "tiny/index.html").contains("Accuracy is left out"));
        assert!(read(&scratch, "tiny/latency-vs-points.csv").contains(&format!("\nfps,{points},")));
        assert_eq!(read(&scratch, "tiny/latency-vs-gpes.csv").matches("\nfps,").count(), 3);
    }
}

#[test]
#[cfg(feature = "model")]
#[ignore = "needs ../shared"]
fn accuracy_comes_from_the_data_set_that_is_named() {
    let scratch = Scratch::new();
    let data = std::path::absolute("../shared/data/modelnet40").unwrap();
    scratch
        .output(&format!("report {SMALL} --dataset {} --limit 8 --seeds 1 --only accuracy --out real", data.display()));
    assert!(read(&scratch, "real/index.html").contains("8 of the 2468 test clouds"));
}
