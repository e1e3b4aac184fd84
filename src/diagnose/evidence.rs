//! A run and its source, with the questions that several rules ask of them.

use crate::run::{
    Argument, Buffer, BufferId, Call, Element, Ending, Launch, Op, Pointer, Run, Site, Transfer,
};
use crate::source::Program;
use crate::source::function::{Function, functions};
use crate::source::token::{Token, tokenize};

pub struct Evidence<'e> {
    pub run: &'e Run,
    pub program: &'e Program,
    pub functions: Vec<Function<'e>>,
    tokens: Vec<Vec<Token<'e>>>,
}

/// A buffer as a kernel's argument.
pub struct Use<'e> {
    pub call: &'e Call,
    pub launch: &'e Launch,
    pub position: usize,
    pub element: Element,
    pub read_only: bool,
}

/// As in `Line 24`, to begin a sentence.
pub fn line(site: &Site) -> String {
    format!("L{}", &site.to_string()[1..])
}

impl<'e> Evidence<'e> {
    pub fn new(run: &'e Run, program: &'e Program) -> Self {
        let tokens = program.files.iter().map(|file| tokenize(&file.text)).collect();
        Self { run, program, functions: functions(program), tokens }
    }

    pub fn launches(&self) -> impl Iterator<Item = (&'e Call, &'e Launch)> + use<'e> {
        self.run.calls.iter().filter_map(|call| Some((call, call.launch()?)))
    }

    pub fn accepted_launches(&self) -> impl Iterator<Item = (&'e Call, &'e Launch)> + use<'e> {
        self.launches().filter(|(call, _)| !call.failed())
    }

    pub fn copies(&self) -> impl Iterator<Item = (&'e Call, &'e Transfer)> + use<'e> {
        self.run.calls.iter().filter_map(|call| match &call.op {
            Op::Copy(copy) => Some((call, copy)),
            _ => None,
        })
    }

    pub fn uses(&self, id: BufferId) -> impl Iterator<Item = Use<'e>> + use<'e> {
        self.accepted_launches().flat_map(move |(call, launch)| {
            launch.arguments.iter().enumerate().filter_map(move |(position, argument)| {
                match *argument {
                    Argument::Pointer { to, element, read_only } if to.buffer() == Some(id) => {
                        Some(Use { call, launch, position, element, read_only })
                    }
                    _ => None,
                }
            })
        })
    }

    pub fn buffer(&self, pointer: Pointer) -> Option<&'e Buffer> {
        match pointer {
            Pointer::Buffer { id, .. } | Pointer::Freed { id } | Pointer::Shadow { id } => {
                self.run.buffer(id)
            }
            Pointer::Null | Pointer::Host => None,
        }
    }

    pub fn name(&self, pointer: Pointer) -> String {
        self.buffer(pointer).map_or("it".to_owned(), |buffer| format!("`{}`", buffer.name))
    }

    pub fn kernel(&self, call: &Call) -> Option<&Function<'e>> {
        let name = call.name.split('<').next()?.rsplit("::").next()?;
        let arity = call.launch()?.arguments.len();
        let named =
            || self.functions.iter().filter(|function| function.is_kernel && function.name == name);
        named().find(|function| function.parameters.len() == arity).or(named().next())
    }

    /// Each launched kernel once, with its number of threads.
    pub fn launched_kernels(&self) -> Vec<(&Function<'e>, u64)> {
        let mut kernels = Vec::<(&Function, u64)>::new();
        for (call, launch) in self.accepted_launches() {
            let is_fresh =
                |kernel: &&Function| !kernels.iter().any(|seen| std::ptr::eq(seen.0, *kernel));
            let threads = launch.threads();
            kernels.extend(self.kernel(call).filter(is_fresh).map(|kernel| (kernel, threads)));
        }
        kernels
    }

    /// As in `force`, or else `argument 3`.
    pub fn parameter(&self, call: &Call, position: usize) -> String {
        let name = self
            .kernel(call)
            .and_then(|kernel| kernel.parameters.get(position))
            .map(|parameter| parameter.name);
        name.filter(|name| !name.is_empty())
            .map_or(format!("argument {}", position + 1), |name| format!("`{name}`"))
    }

    /// All the tokens of the site's file.
    pub fn tokens(&self, site: &Site) -> &[Token<'e>] {
        let is_it = |file: &crate::source::SourceFile| {
            site.header.as_deref().is_none_or(|header| file.name == header)
        };
        self.program.files.iter().position(is_it).map_or(&[], |index| &self.tokens[index])
    }

    pub fn tokens_on(&self, site: &Site) -> &[Token<'e>] {
        let tokens = self.tokens(site);
        &tokens[tokens.partition_point(|token| token.line < site.line)
            ..tokens.partition_point(|token| token.line <= site.line)]
    }

    pub fn device_prints(&self) -> bool {
        self.functions.iter().any(|function| function.is_device && function.mentions("printf"))
    }

    pub fn first_sticky(&self) -> Option<&'e Call> {
        self.run.calls.iter().filter(|call| call.code.is_sticky()).min_by_key(|call| call.first)
    }

    /// The program itself found its result wrong.
    pub fn looks_wrong(&self) -> bool {
        self.run.checks.iter().any(|check| check.wrong > 0) || self.run.ending != Ending::default()
    }
}
