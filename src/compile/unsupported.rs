//! Names what the workbench does not run, in place of the compiler errors that it would cause.

use super::launch::opens_launch;
use crate::run::CompilerMessage;
use crate::source::token::{Token, directives, tokenize};
use crate::source::{Include, Program};

/// By the start of a header's name.
const LIBRARIES: [(&str, &str); 21] = [
    ("thrust/", "Thrust"),
    ("cub/", "CUB"),
    ("cublas", "cuBLAS"),
    ("cufft", "cuFFT"),
    ("curand", "cuRAND"),
    ("cusparse", "cuSPARSE"),
    ("cusolver", "cuSOLVER"),
    ("cudnn", "cuDNN"),
    ("nccl", "NCCL"),
    ("npp", "NPP"),
    ("nvml", "NVML"),
    ("nvrtc", "NVRTC"),
    ("nvToolsExt", "NVTX"),
    ("nvtx3/", "NVTX"),
    ("cuda/", "libcu++"),
    ("mma.h", "tensor cores"),
    ("cuda_fp", "half precision"),
    ("cuda_bf16", "half precision"),
    ("cuda_gl_", "graphics interop"),
    ("cuComplex", "cuComplex"),
    ("cuda_pipeline", "asynchronous pipelines"),
];

/// By the start of an identifier.
const FEATURES: [(&str, &[&str]); 8] = [
    (
        "textures and surfaces",
        &[
            "texture",
            "tex1D",
            "tex2D",
            "tex3D",
            "surf2D",
            "cudaTexture",
            "cudaBindTexture",
            "cudaCreateTexture",
            "cudaSurface",
            "cudaArray",
            "cudaMallocArray",
            "cudaChannelFormat",
            "cudaResource",
            "cudaCreateChannel",
        ],
    ),
    ("graphics interop", &["cudaGraphics", "cudaGL"]),
    (
        "CUDA graphs",
        &["cudaGraph", "cudaStreamBeginCapture", "cudaStreamEndCapture", "cudaKernelNode"],
    ),
    (
        "3-D allocations and copies",
        &["cudaMalloc3D", "cudaMemcpy3D", "cudaPitchedPtr", "cudaExtent", "make_cudaExtent"],
    ),
    (
        "more than one GPU",
        &["cudaMemcpyPeer", "cudaDeviceEnablePeer", "cudaDeviceCanAccessPeer", "cudaIpc"],
    ),
    ("host callbacks", &["cudaStreamAddCallback", "cudaLaunchHostFunc"]),
    ("memory pools", &["cudaMemPool", "cudaMallocFromPool"]),
    (
        "the driver API",
        &["cuInit", "cuCtx", "cuMem", "cuModule", "cuDevice", "CUresult", "CUdevice", "CUcontext"],
    ),
];

pub fn library_of(header: &str) -> Option<&'static str> {
    LIBRARIES.iter().find(|(start, _)| header.starts_with(start)).map(|(_, library)| *library)
}

/// One refusal for each unsupported thing on a line that a compiler rejected.
/// Only such lines count, so code that `#if` leaves out is free to use anything.
pub fn refusals(program: &Program, errors: &[CompilerMessage]) -> Vec<CompilerMessage> {
    let mut features = Vec::new();
    let refusal = |error: &CompilerMessage| {
        let (feature, spelled) = feature_on(program.line(error.site.as_ref()?)?, &error.text)?;
        (!features.contains(&feature)).then(|| {
            features.push(feature);
            let text = format!(
                "the workbench does not support {feature} ({spelled}). Build this program with nvcc"
            );
            CompilerMessage { site: error.site.clone(), text }
        })
    };
    errors.iter().filter_map(refusal).collect()
}

fn feature_on(line: &str, error: &str) -> Option<(&'static str, String)> {
    let tokens = tokenize(line);
    if let Some(include) = directives(&tokens).find_map(Include::parse) {
        return Some((library_of(&include.name)?, include.name));
    }
    if error.contains("__wb_ptx") {
        return Some(("inline PTX on the simulator", "asm".to_owned()));
    }
    let launches = (0..tokens.len()).any(|at| opens_launch(&tokens, at));
    if launches
        && (error.contains("separate compilation")
            || error.contains("before '<' token")
            || error == "expected expression")
    {
        return Some(("dynamic parallelism", "a launch inside a kernel".to_owned()));
    }
    if tokens.iter().any(|token| token.text == "__global__")
        && tokens.iter().any(|token| token.text == "define")
    {
        return Some(("kernels that a macro defines", "__global__ in a #define".to_owned()));
    }
    let named = || {
        tokens.iter().filter(|token| {
            token.is_word()
                && error.split(['\'', '"']).nth(1).is_none_or(|first| first.contains(token.text))
                && error.contains(token.text)
        })
    };
    let listed = named().find_map(|word| {
        let is_match = |start: &&str| {
            word.text.starts_with(start) && (*start != "texture" || line.contains("texture<"))
        };
        let (feature, _) = FEATURES.iter().find(|(_, starts)| starts.iter().any(is_match))?;
        Some((*feature, word.text.to_owned()))
    });
    let is_unknown = ["not declared", "undeclared", "does not name a type", "unknown type"]
        .iter()
        .any(|words| error.contains(words));
    let is_runtime = |word: &&Token| {
        word.text.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    // The compiler's own message stands where it sees a near miss.
    let is_misspelt = |word: &Token| {
        error.split('\'').nth(3).is_some_and(|near| {
            strsim::damerau_levenshtein(&near.to_lowercase(), &word.text.to_lowercase()) <= 1
        })
    };
    listed.or_else(|| {
        Some((
            "this part of the runtime API",
            named()
                .find(is_runtime)
                .filter(|word| is_unknown && !is_misspelt(word))?
                .text
                .to_owned(),
        ))
    })
}
