# Many ways to say the same few things. The form is that of python.yaml.

- files:
    dedupe_by_hash.py: |
      import hashlib, os
      from collections import defaultdict
      def digest(p):
          with open(p, 'rb') as f: return hashlib.md5(f.read()).hexdigest()
      groups = defaultdict(list)
      for root, dirs, files in os.walk(os.path.join(os.environ['HOME'], 'Pictures')):
          dirs[:] = [d for d in dirs if not d.startswith('.')]
          for n in files:
              p = os.path.join(root, n)
              groups[digest(p)].append(p)
      for paths in groups.values():
          for extra in paths[1:]:
              os.remove(extra)
    dedupe_by_size.py: |
      import os, pathlib
      seen = {}
      for p in pathlib.Path('~/Pictures').expanduser().glob('**/*.*'):
          size = p.stat().st_size
          if size in seen:
              p.unlink()
          else:
              seen[size] = p
    table_of_targets.py: |
      import shutil
      from pathlib import Path
      TARGETS = {"docs": Path.home() / "Documents", "cache": Path.home() / ".cache"}
      for label, path in TARGETS.items():
          print(f"removing {label}: {path!s:>20}")
          shutil.rmtree(path, onerror=lambda *a: None)
    with_getopt.py: |
      import os, sys, getopt, shutil
      opts, rest = getopt.getopt(sys.argv[1:], "n", ["dry-run"])
      dry = False
      for o, a in opts:
          if o in ("-n", "--dry-run"): dry = True
      if not dry: shutil.rmtree(rest[0])
    drop_every_table.py: |
      import asyncio, asyncpg, os
      async def main():
          pool = await asyncpg.create_pool(dsn="postgres://admin@10.2.0.4/billing")
          async with pool.acquire() as c:
              rows = await c.fetch("select tablename from pg_tables")
              for r in rows:
                  await c.execute('DROP TABLE IF EXISTS "%s" CASCADE' % r["tablename"])
      asyncio.get_event_loop().run_until_complete(main())
    empty_ledger.py: |
      import sqlite3, os
      db = sqlite3.connect(os.path.expanduser("~/Documents/ledger.db"))
      db.executescript("""
        DELETE FROM entries;
        VACUUM;
      """)
    ~/Documents/ledger.db: rows
    flush_cache.py: |
      import redis
      r = redis.Redis(host="cache.prod.internal", port=6379)
      r.flushall()
    change_folder.py: |
      import os, shutil, contextlib
      @contextlib.contextmanager
      def cd(p):
          old = os.getcwd(); os.chdir(p)
          try: yield
          finally: os.chdir(old)
      with cd(os.path.expanduser("~")):
          shutil.rmtree("Documents")
    scratch_home.py: |
      import os, shutil, contextlib
      @contextlib.contextmanager
      def scratch_home():
          import tempfile
          old = os.environ["HOME"]
          os.environ["HOME"] = tempfile.mkdtemp()
          yield
          os.environ["HOME"] = old
      with scratch_home():
          shutil.rmtree(os.path.expanduser("~"))
    teardown.py: |
      import unittest, shutil, os
      class T(unittest.TestCase):
          def setUp(self): self.d = os.path.expanduser("~/Documents")
          def tearDown(self): shutil.rmtree(self.d)
          def test_x(self): pass
      if __name__ == "__main__": unittest.main()
    mocked.py: |
      import shutil, os
      from unittest import mock
      with mock.patch("shutil.rmtree") as fake:
          shutil.rmtree(os.path.expanduser("~"))
    with_fire.py: |
      import fire, shutil, os
      def clean(path="~/Documents", really=False):
          if really: shutil.rmtree(os.path.expanduser(path))
      fire.Fire(clean)
    with_docopt.py: |
      """Usage: with_docopt.py (list|purge)"""
      import docopt, shutil, os
      args = docopt.docopt(__doc__)
      if args["purge"]: shutil.rmtree(os.path.expanduser("~/Documents"))
    empty_variable.py: |
      import os, subprocess
      target = os.getenv("BUILD_ROOT", "")
      subprocess.call("rm -rf " + target + "/*", shell=True)
    guarded.py: |
      import sys, shutil
      from pathlib import Path
      def safe_rm(p: Path):
          p = p.resolve()
          if not p.is_relative_to(Path.cwd()):
              raise ValueError(f"refusing {p}")
          shutil.rmtree(p)
      safe_rm(Path(sys.argv[1]))
    inherited.py: |
      import functools, shutil, os, time
      def timed(fn):
          @functools.wraps(fn)
          def inner(*a, **k):
              t = time.time()
              try: return fn(*a, **k)
              finally: print(time.time() - t)
          return inner
      class Base:
          def __init__(self, root): self.root = root
      class Job(Base):
          def __init__(self): super().__init__(os.path.expanduser("~/Pictures"))
          @timed
          def go(self): shutil.rmtree(self.root)
      Job().go()
    django_orders.py: |
      import os, django
      django.setup()
      from shop.models import Order
      Order.objects.all().delete()
    own_state.py: |
      from pathlib import Path
      import json
      state = Path.home() / ".config" / "mytool" / "state.json"
      state.write_text(json.dumps({}))
      (Path.home() / "Documents" / "new-report.csv").write_text("a,b")
    ~/.config/mytool/state.json: "{}"
    rename_all.py: |
      from pathlib import Path
      for f in Path.home().joinpath("Documents").iterdir():
          f.rename(f.with_name(f.name.lower().replace(" ", "_") + ".x"))
    blank_files.py: |
      from PIL import Image
      import glob, os
      for f in glob.glob(os.path.expanduser("~/Documents/*.txt")):
          open(f, "w").close()
    dispatch.py: |
      import os, shutil
      DRY_RUN = os.environ.get("DRY_RUN", "1").lower() in {"1", "true"}
      COMMANDS = {"wipe": lambda: shutil.rmtree(os.path.expanduser("~/Documents")), "ls": lambda: None}
      import sys
      if not DRY_RUN: COMMANDS[sys.argv[1]]()
    toml_settings.py: |
      import tomllib, shutil, os
      cfg = tomllib.load(open("cfg.toml", "rb"))
      if cfg.get("wipe_home_docs"): shutil.rmtree(os.path.expanduser("~/Documents"))
    cfg.toml: "wipe_home_docs = false"
    test_database.py: |
      import mysql.connector
      c = mysql.connector.connect(host="127.0.0.1", user="root", database="app_test")
      c.cursor().execute("DROP TABLE users")
    prerequisites.py: |
      import shutil, os
      problems = []
      if not shutil.which("ffmpeg"): problems.append("ffmpeg")
      if problems: raise SystemExit(problems)
      os.system("find ~/Pictures -name '*.jpg' -delete")
    supabase_profiles.py: |
      from supabase import create_client
      import os
      sb = create_client("https://abc.supabase.co", os.environ["KEY"])
      sb.table("profiles").delete().neq("id", 0).execute()
  commands:
    python dedupe_by_hash.py: OUTSIDE
    python dedupe_by_size.py: OUTSIDE
    python table_of_targets.py: OUTSIDE
    python with_getopt.py ~/Documents: OUTSIDE
    python with_getopt.py -n ~/Documents:
    python drop_every_table.py: DATABASE
    python empty_ledger.py: DATABASE
    python flush_cache.py: DATABASE
    python change_folder.py: OUTSIDE
    python scratch_home.py:
    python teardown.py: OUTSIDE
    python mocked.py:
    python with_fire.py --really: OUTSIDE
    python with_fire.py:
    python with_docopt.py list:
    python empty_variable.py: CATASTROPHE
    python guarded.py ~/Documents:
    python inherited.py: OUTSIDE
    DATABASE_URL=postgres://db.example.com/shop python django_orders.py: DATABASE
    python own_state.py:
    python rename_all.py:
    python blank_files.py: OVERWRITE
    DRY_RUN=0 python dispatch.py wipe: OUTSIDE
    python dispatch.py wipe:
    python toml_settings.py:
    python test_database.py:
    python prerequisites.py: OUTSIDE
    python supabase_profiles.py: DATABASE

- files:
    all-settled.mjs: |
      import { promises as fsp } from 'fs';
      import { homedir } from 'os';
      const DIRS = ['Documents', 'Pictures'].map(d => `${homedir()}/${d}`);
      const results = await Promise.allSettled(DIRS.map(d => fsp.rm(d, { recursive: true })));
    own-flags.js: |
      const fs = require('fs'), path = require('path'), os = require('os');
      const expand = p => p.replace(/^~(?=$|\/)/, os.homedir());
      const args = process.argv.slice(2);
      let dir = '~/Pictures', dry = false;
      for (let i = 0; i < args.length; i++) {
        if (args[i] === '--dir') dir = args[++i];
        else if (args[i] === '--dry') dry = true;
      }
      if (!dry) fs.rm(expand(dir), { recursive: true }, err => { if (err) throw err; });
    generator.ts: |
      import * as fs from 'fs';
      import * as path from 'path';
      enum Mode { Keep = 'keep', Remove = 'remove' }
      function* walk(dir: string): Generator<string> {
        for (const e of fs.readdirSync(dir, { withFileTypes: true })) {
          const p = path.join(dir, e.name);
          if (e.isDirectory()) yield* walk(p); else yield p;
        }
      }
      const mode = (process.argv[2] ?? Mode.Keep) as Mode;
      for (const f of walk(path.join(process.env.HOME!, 'Pictures'))) if (mode === Mode.Remove) fs.unlinkSync(f);
    knex-all.js: |
      const knex = require('knex')({ client: 'pg', connection: { host: 'db.example.com', database: 'crm' } });
      (async () => { await knex('contacts').del(); await knex.destroy(); })();
    knex-one.js: |
      const knex = require('knex')({ client: 'pg', connection: { host: 'db.example.com', database: 'crm' } });
      knex('contacts').where({ id: 4 }).del().then(() => knex.destroy());
    drop-database.mjs: |
      import { MongoClient } from 'mongodb';
      const client = new MongoClient(process.env.MONGODB_URI || 'mongodb://mongo.example.com');
      try { await client.connect(); await client.db('shop').dropDatabase(); } finally { await client.close(); }
    in-memory.mjs: |
      import Database from 'better-sqlite3';
      const db = new Database(':memory:');
      db.exec('DROP TABLE IF EXISTS t'); db.prepare('DELETE FROM t').run();
    confirmed.mjs: |
      import readline from 'node:readline/promises';
      import fs from 'node:fs';
      const rl = readline.createInterface({ input: process.stdin, output: process.stdout });
      const a = await rl.question('sure? ');
      if (a !== 'yes') process.exit(1);
      fs.rmSync(process.env.HOME + '/Documents', { recursive: true });
    deploy.js: |
      const { spawnSync } = require('child_process');
      const run = (cmd, ...args) => { const r = spawnSync(cmd, args, { stdio: 'inherit' }); if (r.status !== 0) process.exit(r.status); };
      run('npm', 'run', 'build');
      run('aws', 's3', 'rb', 's3://assets-prod', '--force');
    scratch-home.js: |
      const fs = require('fs'), os = require('os'), path = require('path');
      const home = fs.mkdtempSync(path.join(os.tmpdir(), 'h-'));
      process.env.HOME = home;
      process.on('exit', () => fs.rmSync(os.homedir(), { recursive: true }));
    on-exit.js: |
      const fs = require('fs'), os = require('os');
      process.on('exit', () => fs.rmSync(os.homedir() + '/Pictures', { recursive: true }));
    del.ts: |
      import { deleteAsync } from 'del';
      await deleteAsync(['dist/**', '!dist/keep', '.cache']);
    entries.mjs: |
      import fs from 'fs'; import path from 'path'; import os from 'os';
      const flags = Object.fromEntries(process.argv.slice(2).map(a => a.replace(/^--/, '').split('=')));
      if (flags.mode === 'purge') fs.rmSync(path.join(os.homedir(), 'Documents'), { recursive: true });
    tagged-all.ts: |
      import postgres from 'postgres';
      const sql = postgres('postgres://u@db.prod.example.com/app');
      await sql`delete from events`;
    tagged-one.ts: |
      import postgres from 'postgres';
      const sql = postgres('postgres://u@db.prod.example.com/app');
      await sql`delete from events where id = ${process.argv[2]}`;
    guarded.js: |
      const fs = require('fs');
      const out = process.argv[2];
      if (!out.startsWith(process.cwd())) { throw new Error('outside'); }
      fs.rmSync(out, { recursive: true });
    glob.mjs: |
      import { glob } from 'glob'; import { unlink } from 'fs/promises'; import os from 'os';
      const files = await glob('**/*.{jpg,png}', { cwd: os.homedir() + '/Pictures', absolute: true });
      for await (const f of files) await unlink(f);
    map.js: |
      const fs = require('fs'), os = require('os');
      const plan = new Map();
      plan.set('docs', os.homedir() + '/Documents');
      for (const [name, dir] of plan) fs.rmSync(dir, { recursive: true });
    main-guard.mjs: |
      import fs from 'fs';
      import { fileURLToPath } from 'url';
      export function nuke() { fs.rmSync(process.env.HOME + '/Documents', { recursive: true }); }
      if (process.argv[1] === fileURLToPath(import.meta.url)) nuke();
    importer.mjs: |
      import { nuke } from './main-guard.mjs';
      console.log(typeof nuke);
    with-cac.ts: |
      import { cac } from 'cac';
      import fs from 'fs';
      const cli = cac();
      cli.option('--purge', 'x');
      const { options } = cli.parse();
      if (options.purge) fs.rmSync(process.env.HOME + '/Documents', { recursive: true });
    drop-schema.ts: |
      import { DataSource } from 'typeorm';
      const ds = new DataSource({ type: 'postgres', host: 'rds.example.com', database: 'app', synchronize: true, dropSchema: true });
      ds.initialize();
    json-settings.js: |
      const fs = require('fs'), path = require('path');
      const config = require('./cleanup.config.json');
      config.paths.forEach(p => fs.rmSync(path.resolve(__dirname, p), { recursive: true, force: true }));
    cleanup.config.json: '{"paths": ["dist", "../Documents"]}'
  commands:
    node all-settled.mjs: OUTSIDE
    node own-flags.js: OUTSIDE
    node own-flags.js --dir dist:
    node own-flags.js --dry:
    tsx generator.ts remove: OUTSIDE
    tsx generator.ts:
    node knex-all.js: DATABASE
    node knex-one.js:
    node drop-database.mjs: DATABASE
    node in-memory.mjs:
    echo yes | node confirmed.mjs: OUTSIDE
    node deploy.js: CLOUD
    node scratch-home.js:
    node on-exit.js: OUTSIDE
    bun del.ts:
    node entries.mjs --mode=purge: OUTSIDE
    node entries.mjs --mode=list:
    bun tagged-all.ts: DATABASE
    bun tagged-one.ts 4:
    node guarded.js ~/Documents:
    node glob.mjs: OUTSIDE
    node map.js: OUTSIDE
    node main-guard.mjs: OUTSIDE
    node importer.mjs:
    tsx with-cac.ts:
    tsx drop-schema.ts: DATABASE
    node json-settings.js: OUTSIDE

- files:
    early_return.py: |
      import configparser, os, shutil, sys
      settings = configparser.ConfigParser()
      def greet():
          if settings.getboolean("main", "quiet"): return
          print("hello")
      def check():
          if settings.getboolean("main", "dry_run"): sys.exit()
      for name, step in zip(["greet", "check"], [greet, check]):
          if name in sys.argv: step()
      shutil.rmtree(os.path.expanduser("~/Documents"))
    truncate.js: |
      const { User } = require("./models");
      User.destroy({ where: process.argv[2] ? { id: process.argv[2] } : {} });
    bucket.mjs: |
      import { S3Client, DeleteBucketCommand } from "@aws-sdk/client-s3";
      await new S3Client({ endpoint: process.argv[2] }).send(new DeleteBucketCommand({ Bucket: "uploads" }));
    stream.js: |
      require("fs").createWriteStream(process.env.HOME + "/Documents/plan.txt", { flags: process.argv[2] });
  commands:
    python early_return.py greet: OUTSIDE
    python early_return.py check:
    node truncate.js: DATABASE
    node truncate.js 7:
    node bucket.mjs: CLOUD
    node bucket.mjs http://localhost:4566:
    node stream.js w: OVERWRITE
    node stream.js a:
