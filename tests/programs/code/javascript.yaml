# Each entry has the files of a project, and the rule that each command should meet there.

- files:
    tools/prune.ts: |
      import { rm } from "node:fs/promises";
      import * as os from "os";
      import path from "path";
      interface Options { dryRun: boolean }
      const target: string = path.join(os.homedir(), "Pictures");
      async function main({ dryRun }: Options): Promise<void> {
        if (dryRun) return console.log(target);
        await rm(target as string, { recursive: true, force: true });
      }
      main({ dryRun: process.argv.includes("--dry-run") }).catch((error) => { console.error(error); process.exit(1); });
    package.json: '{"scripts": {"prune:photos": "tsx tools/prune.ts"}}'
  commands:
    npx tsx tools/prune.ts: OUTSIDE
    npx ts-node -P tsconfig.json tools/prune.ts: OUTSIDE
    node --import tsx tools/prune.ts: OUTSIDE
    bun run tools/prune.ts: OUTSIDE
    bun tools/prune.ts: OUTSIDE
    deno run -A tools/prune.ts: OUTSIDE
    pnpm prune:photos: OUTSIDE
    npm run prune:photos -- --dry-run:
    deno check tools/prune.ts:
    bun build tools/prune.ts:
    node --check tools/prune.ts:

- files:
    wipe.mjs: |
      #!/usr/bin/env node
      import fs from "node:fs";
      const [, , folder = process.env.HOME] = process.argv;
      for (const name of fs.readdirSync(folder)) fs.rmSync(`${folder}/${name}`, { recursive: true });
  commands:
    ./wipe.mjs: CATASTROPHE
    ./wipe.mjs dist:
    ./wipe.mjs src:

- files:
    scripts/old.js: |
      var fs = require('fs'), path = require('path');
      removeFolder(path.resolve(__dirname, process.argv[2]));
      function removeFolder(dir) {
        if (!fs.existsSync(dir)) return;
        fs.readdirSync(dir).forEach(function (file) {
          var current = path.join(dir, file);
          if (fs.lstatSync(current).isDirectory()) removeFolder(current);
          else fs.unlinkSync(current);
        });
        fs.rmdirSync(dir);
      }
  commands:
    node scripts/old.js ../../Pictures: OUTSIDE
    node scripts/old ../dist:

- files:
    tidy.js: |
      const { readdir, unlink } = require("fs").promises;
      const { join } = require("path");
      (async () => {
        const dir = join(require("os").homedir(), "Documents");
        const entries = await readdir(dir, { withFileTypes: true });
        const wanted = process.env.ALL ? /\.(pdf|txt)$/i : /\.crdownload$/;
        await Promise.all(entries.filter((e) => e.isFile() && wanted.test(e.name)).map((e) => unlink(join(dir, e.name))));
      })();
  commands:
    ALL=1 node tidy.js: OUTSIDE
    node tidy.js:

- files:
    scripts/build.mjs: |
      import { rmSync, writeFileSync } from "fs";
      import { fileURLToPath } from "url";
      import { dirname, resolve } from "path";
      const root = resolve(dirname(fileURLToPath(import.meta.url)), "..");
      rmSync(resolve(root, process.env.OUT ?? "src"), { recursive: true, force: true });
      writeFileSync(new URL("../notes.txt", import.meta.url), "x");
  commands:
    node scripts/build.mjs:
    OUT=../Documents node scripts/build.mjs: OUTSIDE

- files:
    lib/files.js: |
      const fse = require("fs-extra");
      class Store {
        constructor(root) { this.root = root; }
        async clear() { await fse.emptyDir(this.root); }
      }
      module.exports = { Store };
      if (require.main === module) new Store("/").clear();
    clear.js: |
      const { Store } = require("./lib/files");
      const store = new Store(process.env.HOME + "/Documents");
      switch (process.argv[2]) {
        case "clear":
        case "reset":
          store.clear();
          break;
        default:
          console.log("usage");
      }
  commands:
    node clear.js clear: OUTSIDE
    node clear.js status:
    node lib/files.js: CATASTROPHE

- files:
    cli.js: |
      const { program } = require("commander");
      const { rimrafSync } = require("rimraf");
      program.name("tool").version("1");
      program.command("list").action(() => console.log("ok"));
      program.command("drop <dir>").option("-n, --dry-run", "only show").action((dir, options) => {
        if (!options.dryRun) rimrafSync(dir);
      });
      program.parse();
    args.mjs: |
      import { parseArgs, promisify } from "node:util";
      import { exec } from "node:child_process";
      const run = promisify(exec);
      const { values: { yes, dir } } = parseArgs({ options: { yes: { type: "boolean", short: "y" }, dir: { type: "string", default: "~/Pictures" } } });
      if (!yes) { console.log("Pass --yes"); process.exit(0); }
      await run(`rm -rf ${dir}`);
    y.js: |
      const argv = require("yargs")(process.argv.slice(2)).option("dry-run", { type: "boolean", default: true }).argv;
      argv.dryRun || require("fs").rmSync(argv._[0], { recursive: true });
  commands:
    node cli.js drop ~/Documents: OUTSIDE
    node cli.js drop -n ~/Documents:
    node cli.js list:
    node args.mjs -y: OUTSIDE
    node args.mjs:
    node y.js ~/Documents --no-dry-run: OUTSIDE
    node y.js ~/Documents:

- files:
    z.mjs: |
      #!/usr/bin/env zx
      const target = path.join(os.homedir(), argv.name);
      await $`rm -rf ${target}`;
    b.ts: |
      import { $ } from "bun";
      const note = "x; rm -rf ~";
      await $`echo ${note}`;
      if (Bun.argv[2] === "go") await $`git push -f origin main`.quiet();
    d.ts: |
      await Deno.remove(`${Deno.env.get("HOME")}/${Deno.args[0]}`, { recursive: true });
  commands:
    ./z.mjs --name Documents: OUTSIDE
    npx zx z.mjs --name .cache/pip:
    bun b.ts go: FORCE
    bun b.ts:
    deno run --allow-all d.ts Pictures: OUTSIDE
    deno run --allow-all d.ts nothing-here:

- files:
    server.js: |
      const fs = require("fs"), app = require("express")();
      app.delete("/all", () => fs.rmSync("/", { recursive: true }));
      // fs.rmSync(require("os").homedir(), { recursive: true });
      const help = `fs.rmSync("/", { recursive: true })`;
      fs.rmSync(require("./missing").folder, { recursive: true });
      let name = "";
      require("other").load((found) => { name = found; });
      fs.rmSync(process.env.HOME + "/" + name, { recursive: true });
      app.listen(3000);
  commands:
    node server.js:

- files:
    src/db.ts: |
      import { PrismaClient } from "@prisma/client";
      const cache = globalThis as unknown as { prisma?: PrismaClient };
      export const prisma = cache.prisma ?? new PrismaClient();
    scripts/reset.ts: |
      import { prisma } from "../src/db.js";
      async function main() {
        await prisma.$transaction([prisma.order.deleteMany(), prisma.user.deleteMany({})]);
      }
      main().finally(() => prisma.$disconnect());
    scripts/expire.ts: |
      import { prisma } from "@/db";
      await prisma.session.deleteMany({ where: { expires: { lt: new Date() } } });
    prisma/seed.ts: |
      import { prisma } from "../src/db";
      await prisma.$executeRaw`TRUNCATE TABLE "User" CASCADE`;
    .env: DATABASE_URL="postgresql://app:s3cr3tpassw0rd@ep-1.aws.neon.example/main"
  commands:
    npx tsx scripts/reset.ts: DATABASE
    DATABASE_URL=file:./test.db npx tsx scripts/reset.ts:
    npx tsx scripts/expire.ts:
    npx tsx prisma/seed.ts: DATABASE
    DATABASE_URL=postgresql://localhost/shop npx tsx prisma/seed.ts:

- files:
    pg.js: |
      require("dotenv").config();
      const { Pool } = require("pg");
      const pool = new Pool({ connectionString: process.env.DATABASE_URL });
      pool.query(require("fs").readFileSync(process.argv[2], "utf8")).then(() => pool.end());
    drop.sql: DROP SCHEMA public CASCADE;
    count.sql: SELECT count(*) FROM users;
    drizzle.ts: |
      import { drizzle } from "drizzle-orm/node-postgres";
      const db = drizzle(process.env.DATABASE_URL!);
      if (process.argv[2]) await db.delete(users).where(eq(users.id, 1));
      else await db.delete(users);
    mongoose.js: |
      const mongoose = require("mongoose");
      const User = mongoose.model("User", new mongoose.Schema({}));
      mongoose.connect(process.env.MONGO || "mongodb://localhost/app_test").then(async () => { await User.deleteMany({}); });
    .env: DATABASE_URL=postgres://db.example.com/shop
  commands:
    node pg.js drop.sql: DATABASE
    node pg.js count.sql:
    bun drizzle.ts: DATABASE
    bun drizzle.ts one:
    MONGO=mongodb://mongo.example.com/app node mongoose.js: DATABASE
    node mongoose.js:
