//! Recipes and weights files.

use safetensors::{Dtype, tensor::TensorView};
use tilesim::model::{Backend, Classes, Model, Recipe, Task};

use super::{recipe, untrained};
use crate::support::Scratch;

#[test]
fn each_embedded_model_was_trained_from_its_committed_recipe() {
    for name in Model::embedded() {
        let model = Model::load(name, Backend::default()).unwrap();
        assert_eq!(format!("{:?}", model.recipe()), format!("{:?}", recipe(name, &[])));
    }
}

#[test]
fn the_papers_full_size_has_its_parameters() {
    for (layers, millions) in [(3, 1.9), (6, 3.5), (12, 6.7)] {
        let classes = Classes::new(Task::Scenes, (0..13).map(|class| class.to_string()));
        let model = untrained("transformer-s3dis", &[&format!("transformer.layers={layers}")], classes);
        assert!((model.parameters() as f64 / 1e6 - millions).abs() < 0.05, "{}", model.parameters());
    }
}

#[test]
fn damaged_or_foreign_weights_are_refused() {
    let scratch = Scratch::new();
    let whole = Model::load(Model::DEFAULT, Backend::default()).unwrap().to_bytes().unwrap();
    let replaced = |old: &str, new: &str| {
        let at = memchr::memmem::find(&whole, old.as_bytes()).unwrap();
        [&whole[..at], new.as_bytes(), &whole[at + new.len()..]].concat()
    };
    let mut flipped = whole.clone();
    flipped[whole.len() - 1000] ^= 1;
    let foreign =
        safetensors::serialize([("w", TensorView::new(Dtype::F32, vec![1], &[0; 4]).unwrap())], None).unwrap();
    for (contents, cause) in [
        (Vec::new(), "damaged"),
        (whole[..whole.len() / 2].into(), "damaged"),
        (flipped, "checksum"),
        (replaced("layers = 3", "layers = 2"), "checksum"),
        (replaced("classifier.output.weight", "classifier.outpot"), "another network"),
        (replaced(r#"version\":1"#, r#"version\":9"#), "version 1, not 9"),
        (foreign, "another network"),
    ] {
        scratch.write("my.safetensors", contents);
        scratch.assert_refused("eval --model my.safetensors --sampler fps", &["my.safetensors", cause]);
    }
    scratch.assert_refused("eval --model transformer-room --sampler fps", &["did you mean `transformer-rooms`"]);
}

#[test]
fn a_faulty_recipe_is_refused_with_its_key() {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string("weights/transformer-rooms.toml").unwrap());
    let refusal = |text: &str, change: &str| {
        Recipe::read(&scratch.write("my.toml", text), &[change.into()]).unwrap_err().to_string()
    };
    let misspelt = refusal(&text.replace("layers", "leyers"), "training.seed=2");
    assert!(["my.toml", "line", "leyers"].iter().all(|words| misspelt.contains(words)), "{misspelt}");
    for (change, cause) in [
        ("version=2", "version 1, not 2"),
        ("transformer.heads=5", "must divide"),
        ("transformer.position=learnt", "fourier"),
        ("input.samples=9000", "input.samples must be from 1 to 8192"),
        ("input.group=fpc:k=0", "input.group"),
        ("training.learning_rate=nan", "training.learning_rate"),
        ("training.step=5", "unknown field `step`"),
    ] {
        assert!(refusal(&text, change).contains(cause), "{}", refusal(&text, change));
    }
}
