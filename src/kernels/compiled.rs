//! A user's own sampler: a RISC-V program that follows `kernels/tilesim_sampler.h`.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use tilesim_kernels::Shares;

use super::array::ToBytes;
use super::device::read_words;
use super::{Device, Request, Sampler, Selection};
use crate::error::{mistake, require};
use crate::process::Executable;
use crate::{Error, Result, Spec};

const MOST_FILE_BYTES: u64 = 1 << 28;
const MOST_SCRATCH_BYTES: u64 = 1 << 32;
/// What the picks hold before the sampler runs.
const UNWRITTEN: u32 = u32::MAX;

/// A sampler's program, with what it declares.
pub struct SamplerProgram {
    bytes: Arc<[u8]>,
    executable: Executable,
    entry: u64,
    /// In the order of their names.
    parameters: Vec<DeclaredParameter>,
    /// Bytes for each point, and for each GPE.
    scratch: [u64; 2],
}

/// A `struct tilesim_parameter`.
struct DeclaredParameter {
    name: String,
    address: u64,
    size: usize,
    is_real: bool,
    default: f64,
    range: [f64; 2],
}

impl SamplerProgram {
    pub fn read(path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|cause| Error::reading(path, cause))?;
        require!(bytes.len() as u64 <= MOST_FILE_BYTES, "a sampler's file may have {MOST_FILE_BYTES} bytes");
        Ok(bytes)
    }

    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        const HOW: &str = "build C with `tilesim cc --kernel`, and use `sampler!` in Rust";
        require!(bytes.starts_with(b"\x7fELF"), "it is not a compiled sampler; {HOW}");
        let bytes: Arc<[u8]> = bytes.into();
        let executable = Executable::parse(name, bytes.clone())?;
        let entry = executable.symbol("tilesim_sampler");
        let entry = entry.ok_or_else(|| mistake!("it has no symbol `tilesim_sampler`; {HOW}, and do not strip it"))?;

        let section = |name| executable.section(name).map_or(&[][..], |(_, bytes)| bytes);
        let declarations = section(".tilesim.parameters").chunks(64).map(DeclaredParameter::parse);
        let mut parameters: Vec<_> = declarations.collect::<Result<_>>()?;
        parameters.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([twice, _]) = parameters.array_windows().find(|[a, b]| a.name == b.name) {
            return Err(mistake!("it declares the parameter `{}` twice, and specs ignore letter case", twice.name));
        }
        let scratch = match section(".tilesim.scratch").as_chunks() {
            ([], []) => [0; 2],
            (&[per_point, per_gpe], []) => [per_point, per_gpe].map(u64::from_le_bytes),
            _ => return Err(mistake!("it asks for scratch memory more than once")),
        };
        Ok(Self { bytes, executable, entry, parameters, scratch })
    }

    pub fn is_made_of(&self, bytes: &[u8]) -> bool {
        *self.bytes == *bytes
    }
}

impl DeclaredParameter {
    fn parse(record: &[u8]) -> Result<Self> {
        let (&[_, _, _, address, kind, default, lowest, highest], []) = record.as_chunks::<8>() else {
            return Err(mistake!("its section .tilesim.parameters is cut short"));
        };
        let name = String::from_utf8_lossy(&record[..24]).trim_end_matches('\0').to_lowercase();
        let (size, is_real) = (u64::from_le_bytes(kind) as u32 as usize, u64::from_le_bytes(kind) >> 32 != 0);
        let [default, lowest, highest] = [default, lowest, highest].map(f64::from_le_bytes);
        let sizes: &[usize] = if is_real { &[4, 8] } else { &[1, 2, 4, 8] };
        require!(sizes.contains(&size), "its parameter `{name}` must be an integer, a float or a double");
        require!(
            (lowest..=highest).contains(&default),
            "the default of its parameter `{name}` is {default}, which is not from {lowest} to {highest}"
        );
        // A whole number must fit its variable, with a sign if it can be negative.
        let values = 2_f64.powi(8 * size as i32);
        let [least, most] = if lowest < 0.0 { [-values / 2.0, values / 2.0] } else { [0.0, values] };
        let range = if is_real {
            [lowest, highest]
        } else {
            [lowest.max(least), highest.min((most - 1.0).min(most.next_down()))]
        };
        Ok(Self { name, address: u64::from_le_bytes(address), size, is_real, default, range })
    }

    /// The bytes of the value that `spec` gives it.
    fn value(&self, spec: &mut Spec) -> Result<Vec<u8>> {
        let (name, default, [lowest, highest]) = (&self.name, self.default, self.range);
        Ok(match (self.is_real, self.size) {
            (true, 4) => spec.number(name, default as f32, lowest as f32..=highest as f32)?.to_le_bytes().into(),
            (true, _) => spec.number(name, default, lowest..=highest)?.to_le_bytes().into(),
            (false, size) => {
                spec.number(name, default as i128, lowest as i128..=highest as i128)?.to_le_bytes()[..size].into()
            }
        })
    }
}

/// A program, with a value for each of its parameters.
pub struct CompiledSampler {
    program: Arc<SamplerProgram>,
    values: Vec<Vec<u8>>,
}

impl CompiledSampler {
    pub fn new(program: Arc<SamplerProgram>, spec: &mut Spec) -> Result<Self> {
        let values = program.parameters.iter().map(|parameter| parameter.value(spec)).collect::<Result<_>>()?;
        Ok(Self { program, values })
    }
}

impl Sampler for CompiledSampler {
    fn sample(&self, device: &mut Device, Request { points, samples, seed, .. }: Request) -> Result<Selection> {
        let SamplerProgram { executable, entry, parameters, scratch: [per_point, per_gpe], .. } = &*self.program;
        let size = points.len() as u64;
        let bytes = per_point.saturating_mul(size).saturating_add(per_gpe.saturating_mul(device.gpes() as u64));
        require!(
            bytes <= MOST_SCRATCH_BYTES,
            "it asks for {bytes} bytes of scratch memory, and may have {MOST_SCRATCH_BYTES}"
        );
        let scratch = device.place::<u32>("scratch", Shares::new(bytes.div_ceil(4) as usize, 1))?;
        let mut picks = device.array("picks", samples)?;
        let untouched = device.array::<u32>("untouched", 1)?;
        let [seed, has_seed] = [seed.unwrap_or(0), seed.is_some().into()];
        let job = [
            points.address,
            size,
            picks.address,
            samples as u64,
            seed,
            has_seed,
            scratch.address,
            bytes,
            untouched.address,
        ];
        let job = device.upload("arguments", &job)?;

        let mut process = device.load(executable)?;
        process.write(points.address, &ToBytes::to_bytes(&points.on_host))?;
        process.write(picks.address, &u32::to_bytes(&vec![UNWRITTEN; samples]))?;
        process.write(job.address, &u64::to_bytes(&job.on_host))?;
        for (parameter, value) in parameters.iter().zip(&self.values) {
            process
                .write(parameter.address, value)
                .map_err(|error| error.at(format_args!("its parameter `{}`", parameter.name)))?;
        }
        device.call(&mut process, *entry, job.address)?;

        let found = read_words(&mut process, picks.address, samples)?;
        check_picks(&found, points.len()).map_err(Error::Failure)?;
        device.write(&mut picks, found)?;
        let untouched = read_words(&mut process, untouched.address, 1)?[0] as usize;
        device.unload(process);
        Ok(Selection::new(picks, untouched.min(points.len() - samples)))
    }

    fn fingerprint(&self) -> Option<u64> {
        Some(self.program.executable.hash())
    }
}

/// A sampler that repeats a pick, or leaves one out, would look good for the wrong reason.
fn check_picks(picks: &[u32], points: usize) -> Result<(), String> {
    if let Some(first) = picks.iter().position(|&pick| pick == UNWRITTEN) {
        let (made, samples) = (picks.iter().filter(|&&pick| pick != UNWRITTEN).count(), picks.len());
        return Err(format!("too few picks: it made {made} of {samples}, and never wrote picks[{first}]"));
    }
    let mut numbers = vec![UNWRITTEN; points];
    for (n, &pick) in (0..).zip(picks) {
        match numbers.get_mut(pick as usize).map(|number| std::mem::replace(number, n)) {
            Some(UNWRITTEN) => {}
            Some(earlier) => {
                return Err(format!("a pick is repeated: picks[{earlier}] and picks[{n}] are both {pick}"));
            }
            None => return Err(format!("a pick is out of range: picks[{n}] is {pick}, and there are {points} points")),
        }
    }
    Ok(())
}
