//! Which definition a reference is linked to, in each language. Every project here has namesakes to mislead it.

use serde_json::Value;
use terret_fixtures::TestHome;

use crate::graph::built;
use crate::{items, text};

/// What a symbol uses, as `path:name`, with `?` after a guess.
fn uses(home: &TestHome, symbol: &str) -> String {
    let shown = |used: &Value| {
        format!(
            "{}:{}{}",
            text(&used["path"]),
            text(&used["name"]),
            if used["certain"] == true { "" } else { "?" }
        )
    };
    let mut used: Vec<String> =
        items(&home.json(&["graph", "explain", symbol])["uses"]["items"]).iter().map(shown).collect();
    used.sort();
    used.join(" ")
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[(&str, &str)]) {
    let home = built(files);
    assert_eq!(home.json(&["graph", "status"])["problems"], serde_json::json!([]));
    let found: Vec<String> =
        expected.iter().map(|(symbol, _)| format!("{symbol} → {}", uses(&home, symbol))).collect();
    let expected: Vec<String> = expected.iter().map(|(symbol, used)| format!("{symbol} → {used}")).collect();
    assert!(found == expected, "found:\n{}\nexpected:\n{}", found.join("\n"), expected.join("\n"));
}

#[test]
fn rust() {
    let main = r#"
        use shop_db::{Store as Db, pool::{self}};
        use std::fs::read;
        mod util;
        fn aliased() { Db::open(); }
        fn typed(db: &Db) { db.save(); }
        fn untyped() { anything().save(); }
        fn modules() { pool::connect(); crate::util::helper(); }
        fn shadowed(aliased: u8) { let typed = typed(); let modules = aliased; modules + typed; }
        fn foreign() { read("untyped()"); /* modules() */ }
        fn in_macro() { println!("{}", util::helper()); }
        #[cfg(test)]
        mod tests { use super::*; fn test() { aliased(); super::foreign(); } }
    "#;
    let store = "
        pub struct Store;
        impl Store { pub fn open() -> Self { Self::check(); super::pool::connect() } fn check() {} }
        pub trait Sink { fn flush(&self); }
        fn drain(sink: &dyn Sink) { sink.flush() }
    ";
    let save = "use crate::*; impl Store { pub fn save(&self) {} }
                impl crate::store::Sink for Store { fn flush(&self) { self.save() } }";
    check(
        &[
            ("db/Cargo.toml", "[package]\nname = \"shop-db\""),
            (
                "db/src/lib.rs",
                "pub mod pool; mod save; mod store; pub use self::store::Store; pub use save::*;",
            ),
            ("db/src/pool/mod.rs", "pub fn connect() {} pub fn helper() {} pub fn read() {}"),
            ("unused/Cargo.toml", "[package]\nname = \"unused\""),
            ("unused/src/lib.rs", "struct Far; impl Far { fn save(&self) {} }"),
            ("db/src/store.rs", store),
            ("db/src/save.rs", save),
            ("src/main.rs", main),
            (
                "src/util.rs",
                "pub fn helper() {} pub fn connect() {} struct Store; impl Store { fn save(&self) {} }",
            ),
        ],
        &[
            ("aliased", "db/src/store.rs:Store db/src/store.rs:Store.open"),
            ("typed", "db/src/save.rs:Store.save db/src/store.rs:Store"),
            ("untyped", "db/src/save.rs:Store.save? src/util.rs:Store.save?"),
            ("modules", "db/src/pool/mod.rs:connect src/util.rs:helper"),
            ("shadowed", "src/main.rs:typed"),
            ("foreign", ""),
            ("in_macro", "src/util.rs:helper"),
            ("tests::test", "src/main.rs:aliased src/main.rs:foreign"),
            ("Store::open", "db/src/pool/mod.rs:connect db/src/store.rs:Store db/src/store.rs:Store.check"),
            (
                "Store::flush",
                "db/src/save.rs:Store.save db/src/store.rs:Sink db/src/store.rs:Sink.flush db/src/store.rs:Store",
            ),
            ("drain", "db/src/save.rs:Store.flush? db/src/store.rs:Sink db/src/store.rs:Sink.flush"),
        ],
    );
}

#[test]
fn typescript() {
    let app = r#"
        import start, { Cart as Basket, type Priced } from "./shop/index.js";
        import * as money from "@/shop/money";
        import { Button } from "@acme/ui";
        import { round } from "lodash";
        export const View = () => <div><Button onClick={start} /></div>;
        function typed(cart: Basket): Priced { return cart.total(); }
        function made() { const cart = new Basket(); cart.add(); }
        function spaced() { return money.round(money.RATE); }
        function foreign(typed: number, { made }) { return round(typed, made); }
    "#;
    let cart = "export interface Priced { total(): number }
                export class Cart implements Priced { add = () => this.total(); total() { return 1; } }";
    check(
        &[
            ("src/app.tsx", app),
            ("src/shop/index.ts", "export * from './cart'; export { default } from './money';"),
            ("src/shop/cart.ts", cart),
            (
                "src/shop/money.ts",
                "export const RATE = 2; export function round() {} export default function boot() {}",
            ),
            (
                "src/other.ts",
                "export class Cart { total() {} } export function Button() {} function div() {}",
            ),
            ("ui/package.json", r#"{ "name": "@acme/ui" }"#),
            ("ui/src/index.tsx", "export function Button() { return <b />; }"),
        ],
        &[
            ("View", "src/shop/money.ts:boot ui/src/index.tsx:Button"),
            ("typed", "src/shop/cart.ts:Cart src/shop/cart.ts:Cart.total src/shop/cart.ts:Priced"),
            ("made", "src/shop/cart.ts:Cart src/shop/cart.ts:Cart.add"),
            ("spaced", "src/shop/money.ts:RATE src/shop/money.ts:round"),
            ("foreign", ""),
            ("Cart.add", "src/shop/cart.ts:Cart src/shop/cart.ts:Cart.total"),
            ("cart.ts:Cart", "src/shop/cart.ts:Priced"),
        ],
    );
}

#[test]
fn javascript() {
    let main = "const { load: read } = require('./lib/io'); const io = require('./lib/io.js'); const fs = require('fs');
                function required() { read(); io.store(); }
                function foreign() { fs.close(); [].map(required => required); }
                async function late(file) { const { Handle } = await import('./lib/io'); file.close(); return { Handle }; }";
    check(
        &[
            ("main.cjs", main),
            (
                "whole.js",
                "const P = require('./pool'), go = require('./go'); function whole() { go(new P()); }",
            ),
            ("pool.js", "module.exports = class Pool { drain() { this.drain(); } }"),
            ("go.js", "module.exports = function launch() {}"),
            ("lib/io.js", "function load() {} exports.store = () => load(); class Handle { close() {} }"),
            ("other.mjs", "export function load() {} export function store() {}"),
        ],
        &[
            ("required", "lib/io.js:load lib/io.js:store"),
            ("foreign", ""),
            ("late", "lib/io.js:Handle lib/io.js:Handle.close?"),
            ("whole", "go.js:launch pool.js:Pool"),
            ("io.js:store", "lib/io.js:load"),
        ],
    );
}

#[test]
fn python() {
    let views = "\
import json
import shop.db as db
from . import Order
from .db import *

@cached
def decorated(): pass
def aliased(): return db.connect(LIMIT)
def typed(order: Order): order.save()
def untyped(order): order.save()
def foreign(typed):
    aliased = json.loads(typed)
    return [untyped for untyped in aliased], dict(decorated=1)
";
    check(
        &[
            ("src/shop/__init__.py", "from .models import Order"),
            ("src/shop/views.py", views),
            ("src/shop/db.py", "LIMIT = 3\ndef connect(): pass\ndef cached(f): return f"),
            ("src/shop/json.py", "def loads(): pass\ndef connect(): pass"),
            (
                "src/shop/models.py",
                "class Order:\n    def save(self): self.check()\n    def check(self): save()",
            ),
            ("tests/test_db.py", "import shop.db\ndef test(): shop.db.connect()"),
        ],
        &[
            ("decorated", "src/shop/db.py:cached"),
            ("aliased", "src/shop/db.py:LIMIT src/shop/db.py:connect"),
            ("typed", "src/shop/models.py:Order src/shop/models.py:Order.save"),
            ("untyped", "src/shop/models.py:Order.save?"),
            ("foreign", ""),
            ("Order.save", "src/shop/models.py:Order src/shop/models.py:Order.check"),
            ("Order.check", "src/shop/models.py:Order"),
            ("test", "src/shop/db.py:connect"),
        ],
    );
}

#[test]
fn go() {
    let main = r#"package main
import (
    "os"
    "example.com/shop/internal/db-store"
)
func imported() { store := store.Open(store.Limit); store.Save() }
func typed(s *store.Store) { s.Save() }
func foreign(typed int) { os.Open(typed); _ = Config{imported: 1} }
func sibling() { helper() }
"#;
    check(
        &[
            ("go.mod", "module example.com/shop\n"),
            ("main.go", main),
            ("internal/db-store/_gen.go", "package main\n"),
            ("helper.go", "package main\nfunc helper() {}\nfunc Open() {}\n"),
            (
                "internal/db-store/a.go",
                "package store\nconst Limit = 3\ntype Store struct{}\nfunc Open() {}\nfunc helper() {}\n",
            ),
            (
                "internal/db-store/b.go",
                "package store\nfunc (s *Store) Save() { s.check() }\nfunc (s Store) check() {}\n",
            ),
        ],
        &[
            (
                "imported",
                "internal/db-store/a.go:Limit internal/db-store/a.go:Open internal/db-store/b.go:Store.Save?",
            ),
            ("typed", "internal/db-store/a.go:Store internal/db-store/b.go:Store.Save"),
            ("foreign", ""),
            ("sibling", "helper.go:helper"),
            ("Store.Save", "internal/db-store/a.go:Store internal/db-store/b.go:Store.check"),
        ],
    );
}
