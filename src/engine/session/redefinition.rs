//! Entries of the REPL, which may define a name again. Whatever used the old definition is checked and worked out anew,
//! under new ids, so no stale result can be reached. The same goes for whatever has read a file that has since changed.

use hashbrown::HashMap;

use super::{Checked, Session};
use crate::base::Span;
use crate::engine::command::Sink;
use crate::engine::memo::Stale;
use crate::engine::results::Note;
use crate::engine::state::ChangedFile;
use crate::language::check::Callable;
use crate::language::check::uses::{Symbol, uses};
use crate::language::syntax::ast::{Declaration, Statement};
use crate::language::value::Type;

impl Session {
    /// Runs an entry. If it fails, nothing has changed.
    pub fn enter(&mut self, entry: Vec<Statement>, sink: &mut dyn Sink) -> Checked<()> {
        self.notice_changed_files(sink);
        let statements = self.with_dependents(entry);
        let plan = self.check(&statements)?;
        let before = self.scope.clone();
        let result = self.run(plan, sink);
        let took_effect = |declaration: &Declaration| match Symbol::of(declaration) {
            Symbol::Value(name) => before.values.get(&name) != self.scope.values.get(&name),
            Symbol::Callable(name) => {
                before.callables.get(&name).map(Callable::identity)
                    != self.scope.callables.get(&name).map(Callable::identity)
            }
        };
        let declared = statements
            .into_iter()
            .filter_map(|statement| if let Statement::Declare(new) = statement { Some(new) } else { None });
        for declaration in declared.filter(took_effect).collect::<Vec<_>>() {
            if let (Symbol::Callable(_), Some(Callable::Game(old))) =
                (Symbol::of(&declaration), before.callables.get(&declaration.name.text))
            {
                let stand_in = self.program().game(old.id).stand_in.as_ref().map(|stand_in| stand_in.id);
                stand_in.into_iter().chain([old.id]).for_each(|game| self.engine.forget(Stale::Game(game)));
            }
            self.outdated.remove(&Symbol::of(&declaration));
            self.declarations.retain(|old| Symbol::of(old) != Symbol::of(&declaration));
            self.declarations.push(declaration);
        }
        result
    }

    pub(super) fn notice_changed_files(&mut self, sink: &mut dyn Sink) {
        let reader = |place: Span| self.declarations.iter().find(|declaration| declaration.span.contains(place));
        let changes = self.engine.world.files().drop_outdated(|place| reader(place).is_some());
        for ChangedFile { path, read_at } in &changes {
            sink.note(&Note::FileChanged(path.clone()));
            self.outdated.extend(read_at.iter().filter_map(|&place| reader(place)).map(Symbol::of));
        }
        let mut is_spreading = !changes.is_empty();
        if is_spreading {
            self.expressions.clear();
        }
        while std::mem::take(&mut is_spreading) {
            for declaration in &self.declarations {
                if uses(&Statement::Declare(declaration.clone())).iter().any(|(used, _)| self.outdated.contains(used)) {
                    is_spreading |= self.outdated.insert(Symbol::of(declaration));
                }
            }
        }
    }

    /// Lists what must run for an entry: the entry itself, the outdated declarations that it needs, and each earlier
    /// declaration that depends on any of these. Each comes after the last thing that it needs.
    pub(super) fn with_dependents(&self, entry: Vec<Statement>) -> Vec<Statement> {
        const BEFORE_THE_ENTRY: usize = 0;
        let entry: Vec<(usize, Statement)> = (BEFORE_THE_ENTRY + 1..).zip(entry).collect();
        let symbol = |statement: &Statement| {
            if let Statement::Declare(declaration) = statement { Some(Symbol::of(declaration)) } else { None }
        };
        let mut places: HashMap<Symbol, usize> =
            entry.iter().filter_map(|(place, new)| Some((symbol(new)?, *place))).collect();
        let is_needless = places.is_empty() && self.outdated.is_empty();
        let kept = self.declarations.iter().filter(|old| !is_needless && !places.contains_key(&Symbol::of(old)));
        let kept: Vec<_> = kept
            .map(|old| (Symbol::of(old), Statement::Declare(old.clone())))
            .map(|(name, old)| (name, uses(&old), old))
            .collect();
        let renew_outdated = |used: &[(Symbol, Span)], places: &mut HashMap<Symbol, usize>| {
            let outdated = used.iter().filter(|(name, _)| self.outdated.contains(name));
            outdated.filter(|(name, _)| places.try_insert(name.clone(), BEFORE_THE_ENTRY).is_ok()).count() > 0
        };
        entry.iter().for_each(|(_, new)| _ = renew_outdated(&uses(new), &mut places));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (name, used, _) in &kept {
                // An outdated declaration can wait until it is used, so that its failure holds up nothing else.
                let can_wait = |&place: &usize| place == BEFORE_THE_ENTRY && self.outdated.contains(name);
                let latest = used.iter().filter_map(|(used, _)| places.get(used)).max().copied();
                if let Some(place) = latest.filter(|place| !can_wait(place)) {
                    changed |= places.insert(name.clone(), place) != Some(place);
                }
                changed |= places.contains_key(name) && renew_outdated(used, &mut places);
            }
        }
        let dependents = kept.into_iter().filter_map(|(name, _, old)| Some((*places.get(&name)?, old)));
        let mut all: Vec<(usize, Statement)> = entry.into_iter().chain(dependents).collect();
        all.sort_by_key(|(place, _)| *place);
        all.into_iter().map(|(_, statement)| statement).collect()
    }

    /// The type of a bare expression, which is not run.
    pub fn type_of(&self, entry: &[Statement]) -> Checked<Option<Type>> {
        Ok(self.check(entry)?.last_subject_type())
    }

    /// The names that statements use and that nothing defines yet.
    pub fn unknown_names(&self, statements: &[Statement]) -> Vec<Symbol> {
        let is_known = |symbol: &Symbol| match symbol {
            _ if !crate::language::builtins::overloads(symbol.name()).is_empty() => true,
            _ if statements
                .iter()
                .any(|statement| matches!(statement, Statement::Declare(own) if Symbol::of(own) == *symbol)) =>
            {
                true
            }
            Symbol::Value(name) => self.scope.values.contains_key(name),
            Symbol::Callable(name) => self.scope.callables.contains_key(name),
        };
        statements.iter().flat_map(uses).map(|(symbol, _)| symbol).filter(|symbol| !is_known(symbol)).collect()
    }
}
