//! `exec --explain` in the user's terms: functions, source lines, globals and allocation sites.

use serde_json::Value;

use crate::support::Scratch;

/// Each block is read a number of times that is its own, on the line that a comment names.
const DATA: &str = r#"
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tilesim.h>
int table[4096], stack[64];
static inline void scan(void *start, int reads) {
    for (int i = 0; i < reads; i++) ((volatile int *)start)[i]; /* <b>&amp; scan */
}
void *work(void *unused) { int local[4096] = {1}; for (int i = 0; i < 9; i++) scan(local, 4096); return 0; }
int main(void) {
    void *small = malloc(400); /* 100 */
    scan(small, 100);
    free(small);
    void *reused = malloc(400); /* 99 */
    scan(reused, 99);
    void *grown = realloc(reused, 1 << 20); /* 3000 */
    scan(grown, 3000);
    scan(calloc(1000, 8), 2000); /* 2000 */
    scan(aligned_alloc(64, 6400), 1600); /* 1600 */
    scan(memalign(256, 1024), 256); /* 256 */
    void *aligned;
    if (!posix_memalign(&aligned, 64, 2048)) scan(aligned, 512); /* 512 */
    scan(mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 2048); /* 2048 */
    for (int i = 0; i < 3000; i++) {
        void *brief = malloc(40); /* 30000 */
        scan(brief, 10);
        free(brief);
    }
    void *named = malloc(80);
    tilesim_name("weights", named, 80);
    scan(named, 20), scan(table, 4096), scan(stack, 64);
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    return pthread_join(thread, 0);
}
"#;

const CONTAINERS: &str = r#"
#include <map>
#include <vector>
namespace app { volatile long total; }
int main() {
    std::vector<int> numbers;
    for (int i = 0; i < 5000; i++) numbers.push_back(i);
    std::map<int, int> tree;
    for (int i = 0; i < 500; i++) tree[i] = i;
    volatile int *raw = new int[777];
    for (int i = 0; i < 777; i++) raw[i] = 1;
    app::total = numbers.size() + tree.size();
}
"#;

/// Threads that sleep, spin and share a lock, with a change of mode and a region that starts while they wait.
const WAITS: &str = r#"
#include <pthread.h>
#include <stdlib.h>
#include <tilesim.h>
volatile int go, sum;
pthread_mutex_t lock;
void *work(void *spins) {
    while (spins && !go) {}
    for (int i = 0; i < 200; i++) {
        pthread_mutex_lock(&lock);
        int *volatile block = malloc(24 + i);
        sum += i % 3 ? i : *block;
        free(block);
        pthread_mutex_unlock(&lock);
    }
    return 0;
}
int main(void) {
    pthread_t threads[3];
    pthread_mutex_lock(&lock);
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, (void *)(i % 2));
    for (int i = 0; i < 2000; i++) sum++;
    tilesim_region_begin("held");
    for (int i = 0; i < 300; i++) sum++;
    go = 1;
    tilesim_region_begin("released");
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    tilesim_set_modes(TILESIM_PRIVATE, TILESIM_SHARED);
}
"#;

/// Compiles `source` into `program`. Set `TILESIM_CC` to try these tests with another compiler and C library.
fn compiled(file: &str, source: &str, flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(file, source);
    scratch.output(&format!("cc {file} -o program {flags}"));
    scratch
}

fn record(scratch: &Scratch, options: &str) -> Value {
    serde_json::from_str(&scratch.output(&format!("exec --json {options} ./program"))).unwrap()
}

fn named<'a>(records: &'a Value, name: &str) -> &'a Value {
    let found = records.as_array().unwrap().iter().find(|record| record["name"] == name);
    found.unwrap_or_else(|| panic!("{records} lacks {name}"))
}

fn accesses(record: &Value) -> u64 {
    record["l1"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum()
}

fn line_with(source: &str, words: &str) -> usize {
    source.lines().position(|line| line.contains(words)).unwrap() + 1
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn each_access_counts_under_its_global_its_allocation_site_or_the_stack() {
    for flags in ["-O0", "-O2"] {
        let run = record(&compiled("data.c", DATA, flags), "--explain");
        let arrays = &run["explanation"]["arrays"];
        let site = |reads| named(arrays, &format!("heap from data.c:{}", line_with(DATA, &format!("/* {reads} */"))));
        for reads in [100, 1600, 256, 512, 2048, 30000] {
            assert_eq!(accesses(site(reads)), reads);
        }
        assert_eq!(site(30000)["bytes"], 40);
        // `realloc` may copy 400 bytes, and `calloc` may clear 8,000, in words of 4 bytes or more.
        for (reads, more) in [(99, 100), (3000, 100), (2000, 2000)] {
            assert!((reads..=reads + more).contains(&accesses(site(reads))), "{}", site(reads));
        }
        for (name, reads, bytes) in [("table", 4096, 16384), ("stack (global)", 64, 256), ("weights", 20, 80)] {
            assert_eq!((accesses(named(arrays, name)), &named(arrays, name)["bytes"]), (reads, &bytes.into()));
        }
        assert!(accesses(named(arrays, "stack")) > 9 * 4096);
        if flags == "-O2" {
            let reads = 100 + 99 + 3000 + 2000 + 1600 + 256 + 512 + 2048 + 30000 + 20 + 4096 + 64 + 9 * 4096;
            // The compiler may put the saving of a register under a line of `scan`, which it inlines.
            assert!((reads..reads + 8).contains(&accesses(named(&run["code"]["functions"], "scan"))));
        }
    }
}

#[test]
#[ignore = "needs G++ for RISC-V"]
fn what_a_container_allocates_counts_under_the_users_line() {
    for flags in ["-O0", "-O2"] {
        let run = record(&compiled("stl.cpp", CONTAINERS, flags), "--explain");
        let arrays = &run["explanation"]["arrays"];
        let from = |words| accesses(named(arrays, &format!("heap from stl.cpp:{}", line_with(CONTAINERS, words))));
        assert!(from("push_back") > 5000 && from("tree[i]") > 5000);
        assert_eq!((from("new int"), accesses(named(arrays, "app::total"))), (777, 1));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_functions_add_up_to_the_totals_of_a_plain_run() {
    let machines = ["--hw gem5-simple", "--translate always --set l1.mshrs=1", "--set l1.prefetcher=stride --lockstep"];
    for scratch in [compiled("data.c", DATA, ""), compiled("waits.c", WAITS, "")] {
        for machine in machines {
            let (plain, run) = (record(&scratch, machine), record(&scratch, &format!("{machine} --explain")));
            for (field, value) in plain.as_object().unwrap().iter().filter(|(field, _)| *field != "phases") {
                assert_eq!(&run[field], value, "{field} on {machine}");
            }
            let sum = |pointer: &str| {
                let functions = run["code"]["functions"].as_array().unwrap().iter();
                Value::from(functions.map(|function| function.pointer(pointer).unwrap().as_u64().unwrap()).sum::<u64>())
            };
            for (cause, cycles) in plain["gpe_stalls"].as_object().unwrap().iter().filter(|(cause, _)| *cause != "idle")
            {
                let cycles = cycles.as_u64().unwrap() + plain["lcp_stalls"][cause].as_u64().unwrap();
                assert_eq!(sum(&format!("/stalls/{cause}")), cycles, "{cause} on {machine}");
            }
            assert_eq!(sum("/instructions"), plain["instructions"]);
            for level in ["l1", "l2"] {
                assert_eq!(sum(&format!("/{level}/hits")), plain[level]["hits"]);
                let misses = ["compulsory", "capacity", "conflict"].map(|class| sum(&format!("/{level}/{class}")));
                assert_eq!(misses.iter().filter_map(Value::as_u64).sum::<u64>(), plain[level]["misses"]);
            }
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_page_shows_the_source_as_text_and_only_the_cores_that_ran() {
    let scratch = compiled("data.c", DATA, "");
    let (code, _, text) = scratch.run("exec --explain --out why ./program");
    assert_eq!(code, 0);
    assert!(text.contains("Only 2 of the 64 GPEs") && text.contains("GPE 1 ") && !text.contains("GPE 2 "), "{text}");
    assert!(text.contains(&format!("data.c:{}", line_with(DATA, "scan */"))), "{text}");
    let page = std::fs::read_to_string(scratch.path("why/index.html")).unwrap();
    assert!(page.contains("&lt;b&gt;&amp;amp; scan") && !page.contains("<b>"));
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn source_is_read_only_from_where_a_programs_source_may_lie() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    let secrets = "secret\n".repeat(9);
    let outside = elsewhere.write("answers.c", &secrets);
    let explain = |named: &str, options: &str| {
        scratch.write("main.c", format!("#line 1 {named:?}\nvolatile int x; int main(void) {{ return x; }}"));
        scratch.output("cc main.c -o program");
        record(&scratch, &format!("--explain {options}"))["code"]["lines"][0]["text"].clone()
    };
    scratch.write("notes.txt", &secrets);
    assert_eq!(explain("notes.txt", ""), Value::Null);
    assert_eq!(explain(outside.to_str().unwrap(), ""), Value::Null);
    assert_eq!(explain(outside.to_str().unwrap(), &format!("--dir {}", elsewhere.path("").display())), "secret");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, scratch.path("link.c")).unwrap();
        assert_eq!(explain("link.c", ""), Value::Null);
        assert!(scratch.run("exec --explain ./program").2.contains("No source is shown for"));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn a_program_without_debug_information_is_explained_by_its_symbols() {
    for (flags, name) in [("-g0", "heap from main+0x"), ("-s", "(no symbol)")] {
        let (code, _, text) = compiled("data.c", DATA, flags).run("exec --explain ./program");
        assert!(code == 0 && text.contains("no debug information") && text.contains(name), "{text}");
    }
}
