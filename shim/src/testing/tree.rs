//! Reads the install trees of `inputs/installs`, whose format `inputs/README.md` describes.
//!
//! The lit runner includes this file too, so it uses nothing else from the crate.

pub(crate) enum Node {
    Dir,
    File(Vec<u8>),
    Program,
    Link(String),
}

#[derive(Default)]
pub(crate) struct Tree {
    /// Paths use `/` on both platforms.
    pub nodes: Vec<(String, Node)>,
    pub variables: Vec<(String, String)>,
}

const LIBRARIES: &str = "hip ocml ockl opencl asanrtl oclc_abi_version_400 oclc_abi_version_500";
const CONTROLS: &str = "daz_opt unsafe_math finite_only correctly_rounded_sqrt wavefrontsize64";
const ISAS: &str = "803 900 906 908 90a 1010 1030 1100";
const HOST_LIMITS: &str =
    r"#if __GNUC__ > 14\n#if (__clang_major__ >= 20)\n#if _MSC_VER < 1910 || _MSC_VER >= 1950";

impl Tree {
    pub(crate) fn parse(manifest: &str) -> Self {
        let mut tree = Self::default();
        let mut root = "";
        for line in manifest
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let (kind, rest) = line
                .split_once(' ')
                .unwrap_or_else(|| panic!("bad line: {line}"));
            let (name, value) = rest
                .split_once(" =")
                .map_or((rest, ""), |(name, value)| (name, value.trim()));
            match kind {
                "in" => root = name.trim_end_matches('/'),
                "env" => tree.variables.push((name.to_owned(), value.to_owned())),
                _ => tree.add(kind, format!("{root}/{name}"), value),
            }
        }
        tree
    }

    fn file(&mut self, path: String, text: &str) {
        let content = text.replace("\\n", "\n");
        self.nodes.push((path, Node::File(content.into())));
    }

    fn add(&mut self, kind: &str, path: String, value: &str) {
        let suffix = if path.starts_with('/') { "" } else { ".exe" };
        match kind {
            "directory" => self.nodes.push((path, Node::Dir)),
            "file" => self.file(path, value),
            "program" => self.nodes.push((path, Node::Program)),
            "link" => self.nodes.push((path, Node::Link(value.to_owned()))),
            "headers" => self.file(format!("{path}/hip/hip_runtime.h"), ""),
            "version" => {
                let fields = ["MAJOR", "MINOR", "PATCH"].iter().zip(value.split('.'));
                let lines = fields.map(|(key, it)| format!("HIP_VERSION_{key}={it}\n"));
                self.file(path, &lines.collect::<String>());
            }
            "runtime" => {
                let numbered = format!("libamdhip64.so.{value}");
                self.file(format!("{path}/{numbered}"), "");
                self.add("link", format!("{path}/libamdhip64.so"), &numbered);
            }
            "nvidia-headers" => {
                let header = format!("{path}/hip/nvidia_detail/nvidia_hip_runtime_api.h");
                self.add("headers", path, "");
                self.file(header, &format!("#if CUDA_VERSION < {value}000"));
            }
            "cuda-headers" => {
                let version = format!("#define CUDART_VERSION  {value}");
                self.file(format!("{path}/cuda_runtime_api.h"), &version);
                self.file(format!("{path}/cuda_profiler_api.h"), "");
                self.file(format!("{path}/crt/host_config.h"), HOST_LIMITS);
            }
            "llvm" => {
                for tool in ["clang", "clang++", "lld", "clang-offload-bundler"] {
                    self.add("program", format!("{path}/bin/{tool}{suffix}"), "");
                }
                self.add("directory", format!("{path}/lib/clang/{value}/include"), "");
            }
            "bitcode" => {
                let controls = CONTROLS
                    .split(' ')
                    .flat_map(|it| [format!("oclc_{it}_on"), format!("oclc_{it}_off")]);
                let isas = ISAS.split(' ').map(|isa| format!("oclc_isa_version_{isa}"));
                let content = if value.is_empty() {
                    Vec::new()
                } else {
                    bitcode_header(&format!("LLVM{value}.0.0git"))
                };
                for name in LIBRARIES
                    .split(' ')
                    .map(String::from)
                    .chain(controls)
                    .chain(isas)
                {
                    self.nodes
                        .push((format!("{path}/{name}.bc"), Node::File(content.clone())));
                }
            }
            _ => panic!("unknown kind: {kind}"),
        }
    }
}

/// The start of a bitcode file, as LLVM writes it: char6 where the producer's name allows.
pub(crate) fn bitcode_header(producer: &str) -> Vec<u8> {
    const CHAR6: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    // Values with their widths: enter block 13, pad, give its length, and define the abbreviation.
    let mut fields = vec![
        (1, 2),
        (13, 8),
        (5, 4),
        (0, 18),
        (5, 32),
        (2, 5),
        (3, 5),
        (1, 1),
        (1, 8),
        (6, 4),
        (8, 4),
    ];
    let codes: Option<Vec<usize>> = producer.chars().map(|it| CHAR6.find(it)).collect();
    if let Some(codes) = codes {
        fields.extend([(4, 5), (codes.len(), 6)]);
        fields.extend(codes.iter().map(|&it| (it, 6)));
    } else {
        fields.extend([(3, 5), (1, 6), (producer.len(), 6)]);
        for byte in producer.bytes().map(usize::from) {
            // Five bits at a time. The sixth says that more follow.
            fields.extend([(byte & 31 | 32, 6), (byte >> 5, 6)]);
        }
    }
    bitcode_of(&fields)
}

/// Each field is a value and its width.
pub(crate) fn bitcode_of(fields: &[(usize, usize)]) -> Vec<u8> {
    let bits: Vec<u8> = fields
        .iter()
        .flat_map(|&(value, width)| (0..width).map(move |it| (value >> it & 1) as u8))
        .collect();
    let bytes = bits
        .chunks(8)
        .map(|byte| byte.iter().rev().fold(0, |all, bit| all << 1 | bit));
    b"BC\xC0\xDE".iter().copied().chain(bytes).collect()
}
