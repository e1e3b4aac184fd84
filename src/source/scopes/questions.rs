//! What the rules and the trace ask of the source.

use super::{
    Argument, Call, Expression, Form, Function, Mention, Scopes, Storage, Usage, Variable,
    VariableId,
};
use crate::run::Site;

/// Functions of the libraries that take an argument and leave it, and what it points to, as it is.
const ONLY_READING: [&str; 6] = ["printf", "fprintf", "fabs", "fabsf", "abs", "assert"];
/// Calls and definitions are followed this far.
const MAX_STEPS: u32 = 6;

/// A `for` loop that advances one variable, and tests others that it never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StuckLoop {
    pub site: Site,
    pub tested: String,
    pub stepped: String,
}

impl Variable {
    pub fn site(&self) -> &Site {
        &self.lines.first
    }

    pub fn is_private_value(&self) -> bool {
        self.storage == Storage::Private && self.form == Form::Value
    }
}

impl Mention {
    pub fn site(&self) -> &Site {
        &self.statement.first
    }

    pub fn assigns(&self) -> bool {
        matches!(self.usage, Usage::Assigned | Usage::Updated)
    }
}

impl Scopes {
    pub fn function_at(&self, site: &Site) -> Option<&Function> {
        self.functions.iter().rfind(|function| function.lines.hold(site))
    }

    pub fn function_of(&self, variable: &Variable) -> Option<&Function> {
        variable.function.map(|index| &self.functions[index])
    }

    /// `name` may have a namespace and template arguments. Of overloads, the one with `arity` is best.
    pub fn kernel(&self, name: &str, arity: Option<usize>) -> Option<&Function> {
        let name = name.split('<').next()?.rsplit("::").next()?;
        let named = || self.functions.iter().filter(|it| it.is_kernel && it.name == name);
        named().find(|it| Some(it.parameters.len()) == arity).or(named().next())
    }

    pub fn parameter(&self, function: &Function, position: usize) -> Option<&Variable> {
        Some(&self.variables[(*function.parameters.get(position)?)?])
    }

    pub fn call_at(&self, site: &Site, function: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.function == function && call.lines.hold(site))
    }

    pub fn argument(&self, site: &Site, function: &str, position: usize) -> Option<&Argument> {
        self.call_at(site, function)?.arguments.get(position)
    }

    /// The one that the name means on that line.
    pub fn variable_at(&self, name: &str, site: &Site) -> Option<&Variable> {
        let is_visible = |it: &Variable| it.function.is_none() || it.lines.hold(site);
        self.variables.iter().rfind(|it| it.name == name && is_visible(it))
    }

    pub fn global(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|it| it.function.is_none() && it.name == name)
    }

    pub fn device_variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|it| self.function_of(it).is_some_and(|it| it.is_device))
    }

    pub fn is_in_device_code(&self, site: &Site) -> bool {
        self.function_at(site).is_some_and(|function| function.is_device)
    }

    pub fn callee(&self, mention: &Mention) -> Option<&str> {
        let Usage::Passed { call, .. } = mention.usage else { return None };
        Some(&self.calls[call].function)
    }

    /// Whether the mention could change the variable, or with `is_indirect` what that points to.
    pub fn may_change(&self, mention: &Mention, is_indirect: bool) -> bool {
        self.may_change_within(mention, is_indirect, MAX_STEPS)
    }

    fn may_change_within(&self, mention: &Mention, is_indirect: bool, steps: u32) -> bool {
        let (call, position) = match mention.usage {
            Usage::Assigned | Usage::Updated => return mention.is_indirect == is_indirect,
            // A pointer that is read may be kept under another name.
            Usage::Read => return is_indirect && !mention.is_indirect,
            Usage::Measured => return false,
            Usage::Unknown => return true,
            Usage::Passed { call, position } => (&self.calls[call], position),
        };
        let is_source = position == 1 && call.function.starts_with("cudaMemcpy");
        if is_source || call.function == "free" || ONLY_READING.contains(&&*call.function) {
            return false;
        }
        let callee = self.functions.iter().find(|function| function.name == call.function);
        let Some(parameter) = callee.and_then(|it| self.parameter(it, position)) else {
            return true;
        };
        let is_shared = parameter.form == Form::Reference || (is_indirect && !mention.is_indirect);
        let changes = |inner: &Mention| {
            steps == 0
                || self.may_change_within(inner, is_indirect && !mention.is_indirect, steps - 1)
        };
        is_shared && !parameter.is_const && parameter.mentions.iter().any(changes)
    }

    /// Where the variable last gets a value, if nothing can read that afterwards.
    pub fn dead_value<'v>(&self, variable: &'v Variable) -> Option<&'v Site> {
        let mentions = &variable.mentions;
        let is_use = |it: &Mention| !it.feeds_itself && (!it.assigns() || it.is_indirect);
        let Some(last) = mentions.iter().rfind(|it| it.assigns() && !it.is_indirect) else {
            return (mentions.is_empty() && variable.value.is_some() && !variable.is_parameter)
                .then(|| variable.site());
        };
        // A loop brings earlier reads round again, unless it also makes the variable anew.
        let is_around = |it: &&super::Loop| {
            it.whole.contains(&last.order)
                && (!it.lines.hold(variable.site()) || it.lines.first == *variable.site())
        };
        let loops = self.loops.iter().filter(is_around);
        let from = loops.map(|it| it.whole.start).min().unwrap_or(last.order);
        (!mentions.iter().any(|it| it.order >= from && is_use(it))).then(|| last.site())
    }

    /// Where a variable that is declared without a value is built on before it has one.
    pub fn unset_use<'v>(&self, variable: &'v Variable) -> Option<&'v Site> {
        let is_number = super::bytes_of(&variable.kind).is_some() || variable.kind.len() == 1;
        let is_unset = variable.storage == Storage::Private
            && matches!(variable.form, Form::Value | Form::Array)
            && variable.value.is_none()
            && !variable.is_parameter
            && is_number;
        let first = variable.mentions.iter().find(|it| it.usage != Usage::Measured)?;
        let builds = first.usage == Usage::Updated || first.feeds_itself;
        let reads = builds || !self.may_change(first, variable.form == Form::Array);
        let is_ever_set = variable.mentions.iter().enumerate().any(|(place, it)| {
            let fed = variable.mentions[..place].last().is_some_and(|it| it.feeds_itself);
            it.usage == Usage::Unknown || (it.usage == Usage::Assigned && !fed)
        });
        let is_certain = if first.is_conditional { builds && !is_ever_set } else { reads };
        (is_unset && is_certain).then(|| first.site())
    }

    /// Whether an array's declaration gives it no values but zeros.
    pub fn starts_blank(&self, array: &Variable) -> bool {
        let allocates =
            |it: &Call| matches!(&*it.function, "malloc" | "calloc") && it.lines.hold(array.site());
        match array.form {
            Form::Array => array.value.is_none(),
            Form::Vector => {
                array.sources.iter().all(|&id| self.variables[id].form == Form::Value)
                    && array.is_sized_only
            }
            _ => array.is_sized_only || self.calls.iter().any(allocates),
        }
    }

    /// Whether its statement writes to `std::cout`.
    pub fn is_printed(&self, mention: &Mention) -> bool {
        self.printed.iter().any(|site| mention.statement.hold(site))
    }

    /// The variables that its value comes from, through others too.
    pub fn origins(&self, variable: &Variable) -> Vec<VariableId> {
        let (mut found, mut next) = (variable.sources.clone(), 0);
        while let Some(&id) = found.get(next) {
            for source in &self.variables[id].sources {
                found.extend((!found.contains(source)).then_some(*source));
            }
            next += 1;
        }
        found
    }

    /// The variable that brings one axis of `threadIdx` to the statement on this line.
    pub fn thread_variable(&self, site: &Site, axis: usize) -> Option<&Variable> {
        let is_there = |it: &&Variable| it.mentions.iter().any(|it| it.statement.hold(site));
        let behind = |it| self.origins(it).into_iter().map(|id| &self.variables[id]);
        let named = self.variables.iter().filter(is_there);
        let has_axis = |it: &&Variable| {
            it.value.as_ref().is_some_and(|value| value.has(&Expression::ThreadIndex(axis)))
        };
        named.clone().chain(named.flat_map(behind)).find(has_axis)
    }

    /// The expression that the variable starts with, if it keeps that value.
    pub fn definition(&self, id: VariableId) -> Option<&Expression> {
        let variable = &self.variables[id];
        let is_changed = |it: &Mention| it.assigns() || it.usage == Usage::Unknown;
        let is_kept = !variable.is_parameter
            && (variable.is_const || !variable.mentions.iter().any(is_changed));
        variable.value.as_ref().filter(|_| is_kept)
    }

    pub fn number(&self, expression: &Expression) -> Option<i64> {
        self.number_within(expression, MAX_STEPS)
    }

    fn number_within(&self, expression: &Expression, steps: u32) -> Option<i64> {
        expression.number(&|name| match *name {
            Expression::Variable(id) => {
                self.number_within(self.definition(id)?, steps.checked_sub(1)?)
            }
            _ => None,
        })
    }

    /// The factors of a product, with variables that keep their value written out.
    pub fn factors<'e>(&'e self, product: &'e Expression) -> Vec<&'e Expression> {
        const MAX_FACTORS: usize = 64;
        let (mut pending, mut factors) = (vec![product], Vec::new());
        for _ in 0..MAX_FACTORS {
            match pending.pop() {
                Some(Expression::Binary("*", sides)) => pending.extend(sides.iter()),
                Some(&Expression::Variable(id)) if let Some(value) = self.definition(id) => {
                    pending.push(value)
                }
                other => factors.extend(other),
            }
        }
        factors
    }

    /// One that holds the site comes first.
    pub fn stuck_loop(&self, site: Option<&Site>) -> Option<StuckLoop> {
        let mentioned = |within: &std::ops::Range<usize>| {
            let is_there = |it: &&Variable| it.mentions.iter().any(|it| within.contains(&it.order));
            self.variables.iter().filter(is_there).collect::<Vec<_>>()
        };
        let stuck = |it: &super::Loop| {
            let (tested, stepped) = (mentioned(&it.test), mentioned(&it.step));
            let stays = |variable: &&Variable| {
                let mut inside = variable.mentions.iter().filter(|at| it.whole.contains(&at.order));
                variable.is_private_value() && !inside.any(|at| self.may_change(at, false))
            };
            let counter =
                tested.iter().rfind(|it| !it.is_const).filter(|_| tested.iter().all(stays));
            let (tested, stepped) = (counter?.name.clone(), stepped.first()?.name.clone());
            Some(StuckLoop { site: it.lines.first.clone(), tested, stepped })
        };
        let stepping = || self.loops.iter().filter(|it| !it.step.is_empty());
        let around = stepping().filter(|it| site.is_some_and(|site| it.lines.hold(site)));
        around.chain(stepping()).find_map(stuck)
    }

    /// Whether the innermost loop around the site calls the function. `None` outside any loop.
    pub fn loop_calls(&self, site: &Site, function: &str) -> Option<bool> {
        let around = self.loops.iter().find(|it| it.lines.hold(site))?;
        Some(
            self.calls
                .iter()
                .any(|it| it.function == function && around.lines.hold(&it.lines.first)),
        )
    }

    /// Whether the innermost loop around the site names the variable nowhere else.
    pub fn is_alone_in_loop(&self, id: VariableId, site: &Site) -> bool {
        self.loops.iter().find(|it| it.lines.hold(site)).is_some_and(|around| {
            let inside =
                |it: &&Mention| around.whole.contains(&it.order) && it.usage != Usage::Measured;
            self.variables[id].mentions.iter().filter(inside).count() == 1
        })
    }

    /// What the caller on line `outer` calls the thing that line `inner` knows as `name`.
    /// That line makes so many `earlier` calls of the same function.
    pub fn callers_name(
        &self,
        name: &str,
        inner: &Site,
        outer: &Site,
        earlier: usize,
    ) -> Option<String> {
        let (function, name) = (self.function_at(inner)?, name.trim_start_matches('*'));
        let (root, rest) = name.split_at(name.find(['.', '-', '[']).unwrap_or(name.len()));
        let Some(variable) = self.variable_at(root, inner) else {
            // It is a member, and the caller's line makes its object.
            let is_object =
                |it: &&Variable| it.site() == outer && it.kind.starts_with(&function.name);
            return self
                .variables
                .iter()
                .filter(is_object)
                .nth(earlier)
                .map(|it| format!("{}.{name}", it.name));
        };
        let is_it = |id: &Option<VariableId>| {
            id.is_some_and(|id| std::ptr::eq(&self.variables[id], variable))
        };
        let call = self
            .calls
            .iter()
            .filter(|it| it.function == function.name && it.lines.hold(outer))
            .nth(earlier)?;
        match function.parameters.iter().position(is_it) {
            Some(position) => {
                let argument = call.arguments.get(position)?;
                let rest = if argument.is_address { &rest.replacen("->", ".", 1) } else { rest };
                Some(argument.text.clone() + rest)
            }
            None if function.returns.iter().any(|(_, given)| is_it(given)) => {
                Some(call.result_to.clone()? + rest)
            }
            None => None,
        }
    }
}
