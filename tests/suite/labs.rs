//! The labs: their handouts work as written, and their answers are the simulator's.

use std::collections::HashMap;
use std::process::Command;

use crate::support::Scratch;

/// Seed, question, what it asks, and the answer.
type Key = Vec<(u64, String, String, String)>;

fn read_key(path: impl AsRef<std::path::Path>) -> Key {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

fn figure(answer: &str) -> f64 {
    answer.replace([',', '×', '%'], "").replace("KiB", "").parse().unwrap()
}

#[test]
fn the_printed_answers_are_current() {
    let scratch = Scratch::new();
    scratch.output("lab-key 0 --out key.csv");
    let (ours, mut printed) = (read_key(scratch.path("key.csv")), read_key("docs/labs/answers.csv"));
    printed.retain(|(_, question, ..)| cfg!(feature = "model") || !question.starts_with('3'));
    assert_eq!(ours.len(), printed.len());
    for (ours, printed) in ours.iter().zip(&printed) {
        // A network's last digits depend on the host's vector instructions.
        let is_close = ours.2.starts_with("accuracy") && (figure(&ours.3) - figure(&printed.3)).abs() < 0.005;
        assert!(
            is_close || ours == printed,
            "{ours:?} is not {printed:?}; run `tilesim lab-key 0 --out docs/labs/answers.csv`"
        );
    }
}

#[test]
fn the_reasoning_of_the_answers_holds_for_any_student() {
    let scratch = Scratch::new();
    scratch.output("lab-key 1-3 --lab 1 --lab 2 --out key.csv");
    let key = read_key(scratch.path("key.csv"));
    for seed in 1..=3 {
        let facts = scratch.output(&format!("lab --seed {seed} --out {seed}"));
        let numbers: Vec<f64> = facts.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let (points, line) = (numbers[0], numbers[1]);
        let answers: HashMap<&str, f64> =
            key.iter().filter(|row| row.0 == seed).map(|row| (&*row.2, figure(&row.3))).collect();

        let lines = 16.0 * points / line;
        assert!((lines..=lines + 3.0).contains(&answers["compulsory misses"]));
        assert!((0.0..=32.0).contains(&(answers["smallest L1 with no other misses"] - 16.0 * points / 1024.0)));
        assert!((answers["misses with 16KiB"] / (15.25 * lines) - 1.0).abs() < 0.02);
        let conflicts = |points| answers[&*format!("conflict misses with {points} points and 4 ways")];
        assert!(conflicts("2,048") > 2.0 * conflicts("2,000"));
        let speedup = |sampler| answers[&*format!("speedup of {sampler} on 64 GPEs over 1")];
        assert!(speedup("npdu:k=64") < speedup("fps") && speedup("fps") < speedup("afps:m=64"));
        assert!(answers["best number of GPEs with slow queues"] < 64.0);
    }
}

#[test]
fn a_student_s_own_changes_are_never_replaced() {
    let scratch = Scratch::new();
    scratch.output("lab --seed 5");
    scratch.output("lab --seed 5");
    scratch.assert_refused("lab --seed 6", &["cloud.ply exists"]);
    scratch.write("lab/4-fps.toml", "mine");
    scratch.assert_refused("lab --seed 5", &["4-fps.toml exists"]);
}

#[test]
fn every_command_of_the_handouts_works_and_needs_no_particular_shell() {
    let scratch = Scratch::new();
    scratch.output("lab --seed 11 --out lab");
    let handouts = ["1-working-sets", "2-scaling", "3-accuracy", "4-area"];
    for handout in handouts.iter().filter(|name| cfg!(feature = "model") || !name.starts_with('3')) {
        let text = std::fs::read_to_string(format!("docs/labs/{handout}.md")).unwrap();
        let commands: Vec<&str> = text.lines().filter_map(|line| line.trim().strip_prefix("tilesim ")).collect();
        assert!(commands.len() >= 2, "{handout}");
        for command in commands {
            // These mean the same to sh, PowerShell and cmd.
            assert!(command.chars().all(|c| c.is_ascii_alphanumeric() || " -.:=/_".contains(c)), "{command}");
            let mut tilesim = Command::new(env!("CARGO_BIN_EXE_tilesim"));
            let output = tilesim.args(command.split(' ')).current_dir(scratch.path("lab")).output().unwrap();
            assert!(output.status.success(), "{command}: {output:?}");
        }
    }
}
