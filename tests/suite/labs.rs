//! The labs: their handouts work as written, and their answers are the simulator's.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::Scratch;

/// Between them, they have each line size and each number of ways.
const SEEDS: [u64; 3] = [0, 7, 14];

/// Seed, question, what it asks, and the answer.
type Key = Vec<(u64, String, String, String)>;

static KEY: LazyLock<Key> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.output(&format!("lab-key {} --out key.csv", SEEDS.map(|seed| seed.to_string()).join(",")));
    read_key(scratch.path("key.csv"))
});

fn read_key(path: impl AsRef<std::path::Path>) -> Key {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

fn figure(answer: &str) -> f64 {
    answer.replace([',', '×', '%'], "").replace("KiB", "").parse().unwrap()
}

/// A row of a sweep's `results.csv`.
type Row = HashMap<String, String>;

/// One student, who has run every command of one handout.
struct Student {
    seed: u64,
    points: f64,
    line_size: f64,
    folder: Scratch,
    /// What its `run` and `eval` commands give with `--json`, in order.
    records: Vec<Value>,
}

impl Student {
    /// Also checks that the handout has just the `sweeps` and the number of `records` that its test looks at.
    fn after(handout: &str, sweeps: &[&str], records: usize, seed: u64) -> Self {
        let folder = Scratch::new();
        let facts = folder.output(&format!("lab --seed {seed} --out ."));
        let numbers: Vec<f64> = facts.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let mut student = Self { seed, points: numbers[0], line_size: numbers[1], folder, records: Vec::new() };

        let (text, mut swept) = (std::fs::read_to_string(format!("docs/labs/{handout}.md")).unwrap(), Vec::new());
        for command in text.lines().filter_map(|line| line.trim().strip_prefix("tilesim ")) {
            // These mean the same to sh, PowerShell and cmd.
            assert!(command.chars().all(|c| c.is_ascii_alphanumeric() || " -.:=/_".contains(c)), "{command}");
            let typed = command.replace("--points N", &format!("--points {}", student.points));
            let output = student.folder.output(&typed);
            match command.split(' ').next().unwrap() {
                "sweep" => swept.extend(command.rsplit(' ').next()),
                "inspect" => assert!(output.replace(',', "").contains(&student.points.to_string()), "{output}"),
                _ => {
                    let lines = student.folder.output(&format!("{typed} --json"));
                    student.records.extend(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
                }
            }
        }
        assert_eq!((&swept[..], student.records.len()), (sweeps, records));
        student
    }

    fn answer(&self, asked: &str) -> &'static str {
        &KEY.iter().find(|row| row.0 == self.seed && row.2 == asked).expect(asked).3
    }

    fn figure(&self, asked: &str) -> f64 {
        figure(self.answer(asked))
    }

    /// Checks that the key's answer is `measured`, to the digits that it shows.
    fn assert_answers(&self, asked: &str, measured: f64) {
        let decimals = self.answer(asked).split('.').nth(1).map_or(0, |rest| rest.matches(char::is_numeric).count());
        let error = (self.figure(asked) - measured).abs() * 10_f64.powi(decimals as i32);
        assert!(error < 0.501, "seed {}, {asked}: the key has {}, not {measured}", self.seed, self.answer(asked));
    }

    /// The rows of `sweep` that meet each of the `conditions`, which are written as `column=value`.
    fn rows(&self, sweep: &str, conditions: &str) -> Vec<Row> {
        let conditions: Vec<_> = conditions.split_whitespace().filter_map(|pair| pair.split_once('=')).collect();
        let mut table = csv::Reader::from_path(self.folder.path(&format!("{sweep}/results.csv"))).unwrap();
        let rows = table.deserialize::<Row>().map(Result::unwrap);
        rows.filter(|row| conditions.iter().all(|&(column, value)| row[column] == value)).collect()
    }

    fn cell(&self, sweep: &str, conditions: &str, column: &str) -> f64 {
        let [row] = &self.rows(sweep, conditions)[..] else { panic!("{conditions} is not one row of {sweep}") };
        figure(&row[column])
    }

    fn least(&self, sweep: &str, conditions: &str, column: &str) -> Row {
        let rows = self.rows(sweep, conditions).into_iter();
        rows.min_by(|a, b| figure(&a[column]).total_cmp(&figure(&b[column]))).unwrap()
    }

    fn recorded(&self, record: usize, pointer: &str) -> f64 {
        self.records[record].pointer(pointer).and_then(Value::as_f64).expect(pointer)
    }
}

#[test]
fn the_printed_answers_are_current() {
    let (ours, mut printed): (Vec<_>, _) =
        (KEY.iter().filter(|row| row.0 == 0).collect(), read_key("docs/labs/answers.csv"));
    printed.retain(|(_, question, ..)| cfg!(feature = "model") || !question.starts_with('3'));
    assert_eq!(ours.len(), printed.len());
    for (ours, printed) in ours.into_iter().zip(&printed) {
        // A network's last digits depend on the host's vector instructions.
        let is_close = ours.2.starts_with("accuracy") && (figure(&ours.3) - figure(&printed.3)).abs() < 0.005;
        assert!(
            is_close || ours == printed,
            "{ours:?} is not {printed:?}; run `tilesim lab-key 0 --out docs/labs/answers.csv`"
        );
    }
}

#[test]
fn the_commands_of_lab_1_agree_with_the_key() {
    for seed in SEEDS {
        let student = Student::after("1-working-sets", &["1-sizes", "1-ways"], 5, seed);
        let sized = |size: &str, column| student.cell("1-sizes", &format!("l1.bank_size={size}"), column);
        let (bytes, knee) = (16.0 * student.points, student.answer("smallest L1 with no other misses"));
        student.assert_answers("working set in bytes", bytes);
        student.assert_answers("compulsory misses", sized(knee, "l1_misses"));
        assert_eq!(student.least("1-sizes", "", "l1_misses")["l1.bank_size"], knee);
        student.assert_answers("misses with 16KiB", sized("16KiB", "l1_misses"));
        let slowdown = sized("16KiB", "cycles") / sized("128KiB", "cycles");
        student.assert_answers("cycles with 16KiB over those with 128KiB", slowdown);

        let lines = bytes / student.line_size;
        assert!((lines..=lines + 1024.0 / student.line_size).contains(&student.figure("compulsory misses")));
        assert!((0.0..=32.0).contains(&(figure(knee) - bytes / 1024.0)));
        assert!((student.figure("misses with 16KiB") / (15.25 * lines) - 1.0).abs() < 0.02);

        let misses = |points, ways| student.cell("1-ways", &format!("points={points} l1.ways={ways}"), "l1_misses");
        let conflicts = |points| misses(points, 4) - misses(points, 64);
        student.assert_answers("misses with 2,048 points and 64 ways", misses(2048, 64));
        student.assert_answers("conflict misses with 2,048 points and 4 ways", conflicts(2048));
        student.assert_answers("conflict misses with 2,000 points and 4 ways", conflicts(2000));
        assert!(conflicts(2048) > 2.0 * conflicts(2000));

        let [lru, random, explained, interleaved, xor] = [0, 1, 2, 3, 4].map(|run| student.recorded(run, "/l1/misses"));
        assert!(random < lru && xor < interleaved, "seed {seed}: {random} {lru} {xor} {interleaved}");
        let swept_cycles = student.cell("1-ways", "points=2048 l1.ways=4", "cycles");
        assert_eq!((explained, student.recorded(2, "/cycles")), (misses(2048, 4), swept_cycles));
        let arrays = student.records[2]["explanation"]["arrays"].as_array().unwrap();
        let classified: f64 = arrays.iter().map(|array| array["l1"]["conflict"].as_f64().unwrap()).sum();
        assert!((classified / conflicts(2048) - 1.0).abs() < 0.05, "seed {seed}: {classified}");
    }
}

#[test]
fn the_commands_of_lab_2_agree_with_the_key() {
    for seed in SEEDS {
        let student = Student::after("2-scaling", &["2-scaling", "2-queues", "2-tiles"], 0, seed);
        let cell = |sampler, gpes, column| student.cell("2-scaling", &format!("sampler={sampler} gpes={gpes}"), column);
        let speedups = [("fps", 16), ("npdu:k=64", 64), ("fps", 64), ("afps:m=64", 64)].map(|(sampler, gpes)| {
            let speedup = cell(sampler, 1, "cycles") / cell(sampler, gpes, "cycles");
            student.assert_answers(&format!("speedup of {sampler} on {gpes} GPEs over 1"), speedup);
            speedup
        });
        assert!(speedups[1..].is_sorted(), "seed {seed}: {speedups:?}");
        student.assert_answers("share of waiting for fps on 64 GPEs", 100.0 * cell("fps", 64, "waiting"));

        let gpes = figure(&student.least("2-queues", "queue.latency=100", "cycles")["gpes"]);
        student.assert_answers("best number of GPEs with slow queues", gpes);
        let in_a_tile = figure(&student.least("2-tiles", "", "cycles")["gpes_per_tile"]);
        student.assert_answers("best number of GPEs in a tile", in_a_tile);
        assert!(gpes < 64.0 && (4.0..=16.0).contains(&in_a_tile));
    }
}

#[test]
#[cfg(feature = "model")]
fn the_commands_of_lab_3_agree_with_the_key() {
    for seed in SEEDS {
        let student = Student::after("3-accuracy", &["3-samplers", "3-orders"], 5, seed);
        let cell = |sampler: &str, column| student.cell("3-samplers", &format!("sampler={sampler}"), column);
        let speedup = |sampler, column| cell("fps", column) / cell(sampler, column);
        student.assert_answers("speedup of afps:m=8 over fps, sampling alone", speedup("afps:m=8", "sampling_seconds"));
        student.assert_answers("the same with grouping", speedup("afps:m=8", "seconds"));
        student.assert_answers("speedup of pruned-fps over fps, with grouping", speedup("pruned-fps", "seconds"));
        student.assert_answers("points that npdu:k=4 leaves untouched", cell("npdu:k=4", "untouched"));
        assert!(student.rows("3-samplers", "sampler=npdu:k=4")[0]["note"].contains(student.answer("its remedy")));

        for (record, name) in ["fps", "afps:m=8", "npdu:k=4", "npdu-afps", "stride"].into_iter().enumerate() {
            let (asked, spec) = (format!("accuracy of {name}"), student.records[record]["sampler"].as_str().unwrap());
            student.assert_answers(&asked, cell(spec, "accuracy"));
            student.assert_answers(&asked, student.recorded(record, "/mean"));
        }
        let [afps, npdu] = ["afps:m=8", "npdu:k=4"].map(|sampler| {
            let shuffled = student.cell("3-orders", &format!("sampler={sampler} order=shuffled"), "accuracy");
            student.assert_answers(&format!("accuracy of {sampler}, shuffled"), shuffled);
            (cell(sampler, "accuracy"), shuffled)
        });
        assert!(
            cell("fps", "accuracy") > afps.0 && afps.0 > npdu.0 && afps.1 < afps.0 && npdu.1 > npdu.0,
            "seed {seed}"
        );
        assert!(cell("npdu-afps:m=32,k=16", "accuracy").max(cell("stride", "accuracy")) < afps.0, "seed {seed}");
    }
}

#[test]
fn the_commands_of_lab_4_agree_with_the_key() {
    for seed in SEEDS {
        let student = Student::after("4-area", &["4-fps", "4-pruned-fps"], 3, seed);
        for (record, (gpes, bank)) in [(4, "1KiB"), (8, "1KiB"), (8, "8KiB")].into_iter().enumerate() {
            let chip = format!("tiles=1 gpes_per_tile={gpes} l1.bank_size={bank}");
            for column in ["area_mm2", "cycles"] {
                let ratio = student.recorded(record, &format!("/{column}")) / student.cell("4-fps", &chip, column);
                assert!((ratio - 1.0).abs() < 1e-12, "seed {seed}: {column} of {chip}");
            }
        }
        student.assert_answers("chips within the budget", student.rows("4-fps", "status=ok").len() as f64);
        for (asked, sweep, conditions, column) in [
            ("fastest chip within the budget", "4-fps", "status=ok", "cycles"),
            ("fastest chip of any size", "4-fps", "", "cycles"),
            ("chip with the least energy within the budget", "4-fps", "status=ok", "energy_joules"),
            ("fastest chip for pruned-fps within the budget", "4-pruned-fps", "status=ok", "cycles"),
        ] {
            let row = student.least(sweep, conditions, column);
            let [tiles, gpes, bank, cycles] =
                ["tiles", "gpes_per_tile", "l1.bank_size", "cycles"].map(|name| &row[name]);
            let chip = format!("{tiles} x {gpes} GPEs with {bank} banks: {cycles} cycles");
            assert!(student.answer(asked).replace(',', "").starts_with(&chip), "seed {seed}, {asked}: {chip}");
        }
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
