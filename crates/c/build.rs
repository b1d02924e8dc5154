//! Names the shared library, so that a program that links it by its path does not record that path.

fn main() {
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // The names have no version, because the ABI only grows.
    if target("VENDOR") == "apple" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/liblanecast_c.dylib");
    } else if target("FAMILY") == "unix" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,liblanecast_c.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
