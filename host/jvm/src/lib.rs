//! The native methods of `wasmudf.Native`. Each takes a frame of bytes and gives one back, so no
//! Java object points into native memory, and nothing here outlives its binding.

mod binding;
mod columns;
mod frame;
mod plugins;
mod types;

use std::any::Any;

use anyhow::Result;
use arrow_buffer::MutableBuffer;
use jni::errors::ErrorPolicy;
use jni::objects::{JByteArray, JClass};
use jni::strings::JNIString;
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, jni_str};

use binding::Handle;
use frame::{Reply, Request};

/// Turns errors and panics into a `WasmUdfException`.
struct Throw;

impl<T: Default> ErrorPolicy<T, anyhow::Error> for Throw {
    type Captures<'env: 'method, 'method> = ();

    fn on_error<'env: 'method, 'method>(
        env: &mut Env<'env>,
        (): &mut (),
        error: anyhow::Error,
    ) -> jni::errors::Result<T> {
        if !env.exception_check() {
            // This reports the exception that it has just made pending as an error.
            let _ = env.throw_new(
                jni_str!("wasmudf/WasmUdfException"),
                JNIString::from(error.to_string()),
            );
        }
        Ok(T::default())
    }

    fn on_panic<'env: 'method, 'method>(
        env: &mut Env<'env>,
        (): &mut (),
        _: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        let error = anyhow::anyhow!("a fault in wasm-udf itself; this process's stderr has more");
        Self::on_error(env, &mut (), error)
    }
}

fn guarded<T: Default>(mut env: EnvUnowned<'_>, action: impl FnOnce() -> T) -> T {
    env.with_env(|_| anyhow::Ok(action())).resolve::<Throw>()
}

fn answer<'local>(
    mut env: EnvUnowned<'local>,
    request: &JByteArray<'local>,
    length: jint,
    serve: impl FnOnce(&mut Request, &mut Reply) -> Result<()>,
) -> JByteArray<'local> {
    env.with_env(|env| {
        let length = usize::try_from(length)?;
        let mut words = vec![0_i128; length.div_ceil(size_of::<i128>())];
        request.get_region(env, 0, &mut bytemuck::cast_slice_mut(&mut words)[..length])?;
        let mut frame = MutableBuffer::from(words);
        frame.truncate(length);
        let mut reply = Reply::new();
        serve(&mut Request::new(frame.into()), &mut reply)?;
        anyhow::Ok(env.byte_array_from_slice(reply.bytes())?)
    })
    .resolve::<Throw>()
}

/// # Safety
/// `handle` came from `open`, and is not closed while the reference lives.
unsafe fn borrow<'a>(handle: jlong) -> &'a Handle {
    // SAFETY: the caller's promise.
    unsafe { &*(handle as *const Handle) }
}

#[unsafe(no_mangle)]
extern "system" fn Java_wasmudf_Native_load<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    request: JByteArray<'local>,
    length: jint,
) -> JByteArray<'local> {
    answer(env, &request, length, |request, _| plugins::add(request))
}

#[unsafe(no_mangle)]
extern "system" fn Java_wasmudf_Native_names<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    request: JByteArray<'local>,
    length: jint,
) -> JByteArray<'local> {
    answer(env, &request, length, plugins::names)
}

#[unsafe(no_mangle)]
extern "system" fn Java_wasmudf_Native_open(env: EnvUnowned<'_>, _: JClass<'_>) -> jlong {
    guarded(env, || Box::into_raw(Box::<Handle>::default()) as jlong)
}

/// # Safety
/// `handle` came from `open`, and is not closed before this returns.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_wasmudf_Native_bind<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    request: JByteArray<'local>,
    length: jint,
) -> JByteArray<'local> {
    // SAFETY: the caller's promise.
    let handle = unsafe { borrow(handle) };
    answer(env, &request, length, |request, reply| {
        handle.bind(request, reply)
    })
}

/// # Safety
/// `handle` came from `open`, and is not closed before this returns.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_wasmudf_Native_call<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    request: JByteArray<'local>,
    length: jint,
) -> JByteArray<'local> {
    // SAFETY: the caller's promise.
    let handle = unsafe { borrow(handle) };
    answer(env, &request, length, |request, reply| {
        handle.call(request, reply)
    })
}

/// # Safety
/// `handle` came from `open`, and is not closed before this returns.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_wasmudf_Native_cancel(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    // SAFETY: the caller's promise.
    guarded(env, || unsafe { borrow(handle) }.cancel());
}

/// # Safety
/// `handle` came from `open`, and has no other use now or later.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_wasmudf_Native_close(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    // SAFETY: the caller's promise.
    let handle = unsafe { Box::from_raw(handle as *mut Handle) };
    guarded(env, || drop(handle));
}
