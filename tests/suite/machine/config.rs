//! Machine files, presets and `--set`.

use tilesim::machine::Config;

use crate::support::{Scratch, config};

fn resolved(config: &Config) -> serde_json::Value {
    serde_json::to_value(config).unwrap()
}

#[test]
fn a_mistake_names_its_place_its_cause_and_the_nearest_valid_choice() {
    let scratch = Scratch::new();
    for (text, expected) in [
        ("[l1]\nbank_sise = 4096", ["line 2", "did you mean `l1.bank_size`?"]),
        ("\nl1.bank_size = 1000", ["line 2", "l1.bank_size = 1024"]),
        ("l1.bank_size = 4KiB", ["line 1", "must be quoted"]),
        ("tiles = 2.5", ["line 1", "not a whole number"]),
        ("tiles = 0", ["tiles", "the nearest valid is 1"]),
        ("tiles = 64\ngpes_per_tile = 65", ["line 2", "past the limit of 4096"]),
        ("line_size = 48", ["power of two", "64"]),
        ("l1.mode = \"privat\"", ["l1.mode", "did you mean `private`?"]),
        ("l2.mode = \"scratchpad\"", ["l2.mode", "shared, private, perfect, off"]),
        ("l1.banks = 20\nl1.mode = \"private\"", ["line 2", "l1.banks = 16"]),
        ("l1.mapping = \"xor\"\nl1.bank_size = 256", ["line 2", "single set"]),
        ("l2.bank_size = \"512MiB\"", ["line 1", "past the limit"]),
        ("extends = \"gem5-minr\"", ["line 1", "did you mean `gem5-minor`?"]),
        ("extends = \"hw.toml\"", ["line 1", "circle"]),
        ("version = 2", ["line 1", "version 1"]),
    ] {
        scratch.write("hw.toml", text);
        scratch.assert_refused("run --sampler stride --hw hw.toml", &["hw.toml", expected[0], expected[1]]);
    }
    scratch.assert_refused("run --sampler stride --set l1.ways", &["--set l1.ways", "KEY=VALUE"]);
    scratch.assert_refused("run --sampler stride --gpes 65", &["the machine has 64"]);
}

#[test]
fn a_file_may_be_typed_in_many_ways() {
    let (scratch, expected) =
        (Scratch::new(), resolved(&config("gem5-simple", "l1.bank_size=8192 l1.prefetcher=next-line")));
    scratch.write("more/base.toml", "extends = 'GEM5-simple'\nl1.prefetcher = 'Next_Line'");
    for size in ["8192", "8_192", "'8KiB'", "'8KB'", "'8 kB'", "0x2000"] {
        let path = scratch
            .write("more/hw.toml", format!("\u{feff}extends = 'base.toml'\r\n\r\n[L1]\r\nBank_Size = {size}\r\n"));
        assert_eq!(resolved(&Config::load(path.to_str().unwrap(), &[""; 0]).unwrap()), expected, "{size}");
    }
}

#[test]
fn a_printed_preset_and_a_resolved_machine_load_as_themselves() {
    let scratch = Scratch::new();
    for (name, _) in Config::presets() {
        let machine = config(name, "l1.bank_size=6KiB");
        for text in
            [scratch.output(&format!("preset {name} --set l1.bank_size=6KiB")), toml::to_string(&machine).unwrap()]
        {
            let path = scratch.write("hw.toml", text);
            assert_eq!(resolved(&Config::load(path.to_str().unwrap(), &[""; 0]).unwrap()), resolved(&machine));
        }
    }
}

#[test]
fn the_machine_file_that_the_first_release_printed_opens_with_every_value() {
    let path = "tests/reference/transmuter-0.1.0.toml";
    let machine = resolved(&Config::load(path, &[""; 0]).unwrap());
    assert_eq!([&machine["tiles"], &machine["l1"]["bank_size"], &machine["l2"]["write_cycles"]], [4, 4096, 5]);
    assert_eq!(machine["energy"]["float_div_pj"], 140.0);
}

#[test]
fn generated_files_follow_the_declared_keys() {
    let read = |path| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let page = read("docs/keys.md");
    let introduction = &page[..page.find("| Key |").unwrap()];
    for (path, text) in [
        ("docs/keys.md", format!("{introduction}{}", Config::key_table())),
        ("hw_configs/transmuter.toml", Scratch::new().output("preset transmuter")),
    ] {
        if std::env::var_os("REWRITE").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(
            read(path) == text,
            "{path} is stale; run `REWRITE=1 cargo test --release --test suite generated_files`"
        );
    }
}
