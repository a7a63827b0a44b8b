//! A plugin that imports WASI, and reports what it finds there.

#![cfg(target_arch = "wasm32")]

use wasip2::cli::{environment, exit, stderr, stdin, stdout};
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::sockets::network::{ErrorCode, IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::{instance_network, tcp_create_socket, udp_create_socket};
use wasm_udf::udf;

/// _FUNC_() counts the folders, variables, arguments and bytes of stdin on offer.
#[udf]
fn surroundings() -> u32 {
    let input = stdin::get_stdin().blocking_read(100).unwrap_or_default();
    let found = wasip2::filesystem::preopens::get_directories().len()
        + environment::get_environment().len()
        + environment::get_arguments().len()
        + environment::initial_cwd().iter().len()
        + input.len();
    found as u32
}

/// _FUNC_(port) tries to reach a listener on this machine, by TCP and then UDP.
#[udf]
fn connect(port: u16) -> String {
    let network = instance_network::instance_network();
    let address = IpSocketAddress::Ipv4(Ipv4SocketAddress {
        port,
        address: (127, 0, 0, 1),
    });
    let tcp = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4)
        .and_then(|socket| socket.start_connect(&network, address));
    let udp = udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).map(drop);
    [tcp, udp]
        .map(|outcome: Result<(), ErrorCode>| outcome.err().map_or("allowed", |code| code.name()))
        .join(" ")
}

/// _FUNC_(text, times) writes `text` to stdout in single bytes, and a last word to stderr.
#[udf]
fn print(text: &str, times: u32) -> bool {
    let out = stdout::get_stdout();
    let mut bytes = (0..times).flat_map(|_| text.bytes());
    bytes.all(|byte| out.blocking_write_and_flush(&[byte]).is_ok())
        && stderr::get_stderr()
            .blocking_write_and_flush(b"unfinished")
            .is_ok()
}

/// _FUNC_(milliseconds) sleeps, and gives the milliseconds that passed.
#[udf]
fn sleep(milliseconds: u64) -> u64 {
    let before = monotonic_clock::now();
    let wake = monotonic_clock::subscribe_duration(milliseconds * 1_000_000);
    wasip2::io::poll::poll(&[&wake]);
    wake.block();
    (monotonic_clock::now() - before) / 1_000_000
}

/// _FUNC_() reads the wall clock, in seconds.
#[udf]
fn clock() -> u64 {
    wall_clock::now().seconds
}

/// _FUNC_(count) gives random bytes.
#[udf(volatile)]
fn random_bytes(count: u64) -> String {
    format!("{:?}", wasip2::random::random::get_random_bytes(count))
}

/// _FUNC_() ends the process, if it can.
#[udf]
fn quit() -> bool {
    exit::exit(Ok(()));
    true
}

wasm_udf::export!(
    surroundings,
    connect,
    print,
    sleep,
    clock,
    random_bytes,
    quit
);
