//! The plugins that Java has handed over. Like classes, they stay loaded; they hold no query's data.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow_buffer::Buffer;
use parking_lot::Mutex;
use wasm_udf_host::{FunctionKind, Limits, Plugin, Runtime, printable};

use crate::frame::{PROTOCOL, Reply, Request};

/// Of one plugin, each under other limits.
const MOST_LOADS: usize = 4;

struct Component {
    bytes: Buffer,
    /// A plugin is loaded under its limits, which a query may set.
    loaded: Vec<(Limits, Plugin)>,
}

static COMPONENTS: Mutex<BTreeMap<String, Arc<Mutex<Component>>>> = Mutex::new(BTreeMap::new());

pub fn add(request: &mut Request) -> Result<()> {
    ensure!(
        request.count()? == PROTOCOL,
        "the jars in this JVM come from releases of wasm-udf that cannot be mixed; make them all \
         with one `wasm-udf jar`"
    );
    let sha256 = request.string()?;
    let component = Component {
        bytes: request.buffer()?,
        loaded: vec![],
    };
    COMPONENTS
        .lock()
        .insert(sha256, Arc::new(Mutex::new(component)));
    Ok(())
}

/// A plugin under a query's settings.
pub struct Configured {
    pub plugin: Plugin,
    pub null_on_error: bool,
}

impl Configured {
    /// Reads what `Plugin.request` writes.
    pub fn read(request: &mut Request) -> Result<Self> {
        let sha256 = request.string()?;
        let mut limits = Limits::default();
        let mut null_on_error = false;
        for (name, value) in request.pairs()? {
            if name == "null_on_error" {
                null_on_error = value.to_ascii_lowercase().parse().with_context(|| {
                    format!(
                        "the `{name}` setting takes true or false, not `{}`",
                        printable(&value)
                    )
                })?;
            } else {
                limits.set(&name, &value)?;
            }
        }
        Ok(Self {
            plugin: load(&sha256, limits)?,
            null_on_error,
        })
    }
}

fn load(sha256: &str, limits: Limits) -> Result<Plugin> {
    let component = COMPONENTS
        .lock()
        .get(sha256)
        .cloned()
        .context("Java has not sent this plugin")?;
    // Held while compiling, so that tasks that start together compile once.
    let mut component = component.lock();
    if let Some((_, plugin)) = component
        .loaded
        .iter()
        .find(|(loaded, _)| *loaded == limits)
    {
        return Ok(plugin.clone());
    }
    let plugin = Runtime::new()
        .with_limits(limits)
        .load_pinned(&component.bytes, sha256)?;
    if component.loaded.len() == MOST_LOADS {
        component.loaded.remove(0);
    }
    component.loaded.push((limits, plugin.clone()));
    Ok(plugin)
}

/// Serves `Plugin.functions`.
pub fn names(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let plugin = Configured::read(request)?.plugin;
    let prefix = request.string()?;
    let taken = request.list(Request::string)?;
    let is_taken = |name: &str| taken.iter().any(|taken| taken.eq_ignore_ascii_case(name));
    let names = plugin.names(Some(&prefix), is_taken)?;
    reply.count(names.len());
    for (name, function) in names {
        reply.string(&name);
        reply.string(function.name());
        reply.string(match function.kind() {
            FunctionKind::Scalar => "scalar",
            FunctionKind::Table => "table",
            FunctionKind::Aggregate => "aggregate",
        });
        reply.boolean(function.is_volatile());
        let help = wasm_udf_jar::Help::of(&function);
        reply.string(&help.summary);
        reply.string(&help.details);
    }
    Ok(())
}
