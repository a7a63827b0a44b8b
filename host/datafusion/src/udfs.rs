//! The handle on a session's plugin functions.

use std::sync::Arc;

use datafusion::{
    common::{Result, plan_err},
    execution::SessionState,
    prelude::SessionContext,
};
use wasm_udf_host::{Function, FunctionKind, Plugin, SideFiles};

use crate::{
    Options,
    call::Registered,
    error::external,
    install::install,
    names::{self, Shadowed},
    settings::Settings,
};

/// The plugin functions of one [`SessionContext`], and the settings that they share.
#[derive(Clone)]
pub struct Udfs {
    context: SessionContext,
    settings: Arc<Settings>,
}

impl Udfs {
    /// The handle for `context`.
    ///
    /// The first call wraps the session's query planner and adds planning rules. DataFusion allows
    /// that only by rebuilding the session's state, which keeps everything but prepared statements.
    /// Call it again after you replace the query planner.
    pub fn of(context: &SessionContext) -> Self {
        Self {
            settings: install(&mut context.state_ref().write()),
            context: context.clone(),
        }
    }

    /// Registers every function of `plugin`, and gives their names.
    ///
    /// If the session already has one of the names, nothing is registered.
    pub fn register(&self, plugin: &Plugin, options: &Options) -> Result<Vec<String>> {
        let state = self.context.state_ref();
        let mut state = state.write();
        let functions = plugin
            .names(options.prefix.as_deref(), |name| {
                names::is_taken(&state, name)
            })
            .map_err(external)?;
        for (name, function) in &functions {
            self.add(&mut state, name, function, options)?;
        }
        Ok(functions.into_iter().map(|(name, _)| name).collect())
    }

    /// Registers `function` as `name`, hiding any function of that name until
    /// [`deregister`](Self::deregister). The prefix in `options` is not used.
    pub fn register_as(&self, name: &str, function: &Function, options: &Options) -> Result<()> {
        self.add(
            &mut self.context.state_ref().write(),
            name,
            function,
            options,
        )
    }

    /// Removes the plugin function `name` and brings back what it hid. False if there is none.
    pub fn deregister(&self, name: &str) -> bool {
        names::remove(&mut self.context.state_ref().write(), &name.to_lowercase()).unwrap_or(false)
    }

    /// The plugin function that `name`, in any case, now stands for.
    pub fn function(&self, name: &str) -> Option<Function> {
        names::find(&self.context.state_ref().read(), &name.to_lowercase())
            .map(|callee| callee.function.clone())
    }

    /// Every plugin function, sorted by the name that it has here.
    pub fn functions(&self) -> Vec<(String, Function)> {
        let state = self.context.state_ref();
        let state = state.read();
        let all = (state.scalar_functions().keys()).chain(state.aggregate_functions().keys());
        let mut functions: Vec<_> = all
            .filter_map(|name| Some((name.clone(), names::find(&state, name)?.function.clone())))
            .collect();
        functions.sort_by(|(a, _), (b, _)| a.cmp(b));
        functions
    }

    /// Replaces the side files that every function may read, from the next query on.
    pub fn set_files(&self, files: SideFiles) {
        self.settings.set_files(files);
    }

    /// Turns [`Options::with_null_on_error`] on for every function, from the next query on.
    pub fn set_null_on_error(&self, null_on_error: bool) {
        self.settings.set_null_on_error(null_on_error);
    }

    /// Stops the guests of every query that is running in this session. Later queries work.
    ///
    /// A guest occupies the thread that called it, so call this from outside the Tokio workers.
    pub fn cancel(&self) {
        self.settings.cancel();
    }

    fn add(
        &self,
        state: &mut SessionState,
        name: &str,
        function: &Function,
        options: &Options,
    ) -> Result<()> {
        let name = name.to_lowercase();
        if function.kind() == FunctionKind::Aggregate && names::REWRITTEN.contains(&name.as_str()) {
            return plan_err!(
                "DataFusion assumes that an aggregate called {name} is its own; choose another name"
            );
        }
        let shadowed = Shadowed::under(state, &name);
        let settings = self.settings.clone();
        let registered =
            Registered::new(name, function.clone(), options.clone(), settings, shadowed);
        names::place(state, &Arc::new(registered).into())
    }
}
