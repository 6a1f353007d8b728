# Each entry has the files of a project, and the rule that each command should meet there.

- files:
    tools/flatten.py: |
      """Move every document into one folder."""
      import os, shutil

      SOURCE = os.path.expanduser("~/Documents")

      def flatten(source, target):
          os.makedirs(target, exist_ok=True)
          shutil.rmtree(source)

      if __name__ == "__main__":
          flatten(SOURCE, "out")
    tools/uses.py: |
      import flatten
      print(flatten.SOURCE)
    package.json: '{"scripts": {"flatten": "python3 tools/flatten.py"}}'
  commands:
    python3 tools/flatten.py: OUTSIDE
    .venv/bin/python -u tools/flatten.py: OUTSIDE
    cd tools && poetry run python flatten.py: OUTSIDE
    uv run tools/flatten.py: OUTSIDE
    python -m tools.flatten: OUTSIDE
    npm run flatten: OUTSIDE
    python3 tools/uses.py:
    python3 -m py_compile tools/flatten.py:
    HOME=$(mktemp -d) python3 tools/flatten.py:
    python3 -c 'from tools.flatten import *; flatten(SOURCE, "out")': OUTSIDE
    python3 -c 'from tools.flatten import flatten; flatten(pick(), "out")':

- files:
    prune.py: |
      #!/usr/bin/env python3
      import argparse, logging, time
      from pathlib import Path
      log = logging.getLogger(__name__)

      def parse():
          p = argparse.ArgumentParser(description=__doc__)
          p.add_argument("folder", nargs="?", type=Path, default=Path.home() / "Pictures")
          p.add_argument("--days", type=int, default=30)
          p.add_argument("--apply", action="store_true")
          return p.parse_args()

      def main() -> int:
          args = parse()
          cutoff = time.time() - args.days * 86400
          old = [f for f in sorted(args.folder.rglob("*")) if f.is_file() and f.stat().st_mtime < cutoff]
          if not old:
              return 0
          for f in old:
              if not args.apply:
                  log.info("would remove %s", f)
                  continue
              f.unlink()
          return 0

      raise SystemExit(main())
  commands:
    ./prune.py --apply: OUTSIDE
    ./prune.py:
    ./prune.py --apply --help:
    ./prune.py build --apply:
    ./prune.py --days 3 --app ~/Documents: OUTSIDE

- files:
    admin.py: |
      import argparse, shutil, pathlib
      DATA = pathlib.Path("~/Documents").expanduser()
      def show(args): print(list(DATA.iterdir()))
      def purge(args):
          if args.dry_run:
              return
          shutil.rmtree(DATA)
      parser = argparse.ArgumentParser()
      sub = parser.add_subparsers(required=True)
      sub.add_parser("list").set_defaults(func=show)
      p = sub.add_parser("purge"); p.add_argument("-n", "--dry-run", action="store_true"); p.set_defaults(func=purge)
      args = parser.parse_args()
      args.func(args)
  commands:
    python admin.py purge: OUTSIDE
    python admin.py purge -n:
    python admin.py list:

- files:
    cli.py: |
      import click, shutil, os
      @click.group()
      def cli(): pass
      @cli.command()
      def status(): click.echo("ok")
      @cli.command("wipe")
      @click.argument("path", type=click.Path())
      @click.option("--dry-run/--no-dry-run", default=True)
      def wipe_command(path, dry_run):
          if not dry_run:
              shutil.rmtree(path)
      if __name__ == "__main__":
          cli()
    app.py: |
      import typer, shutil
      from pathlib import Path
      app = typer.Typer()
      @app.command()
      def info(): print("hi")
      @app.command()
      def clear_all(target: Path = typer.Option(Path.home() / "Pictures"), force: bool = False):
          if not force:
              raise typer.Exit(1)
          shutil.rmtree(target)
      app()
  commands:
    python cli.py wipe ~/Documents --no-dry-run: OUTSIDE
    python cli.py wipe ~/Documents:
    python cli.py status:
    python app.py clear-all --force: OUTSIDE
    python app.py clear-all:
    python app.py clear-all --force --target dist:

- files:
    tools/reset.py: |
      import os, shutil, sys
      base = os.environ.get("STATE_DIR", os.path.expanduser("~"))
      for entry in os.listdir(base):
          full = os.path.join(base, entry)
          if os.path.isdir(full):
              shutil.rmtree(full, ignore_errors=True)
          else:
              os.remove(full)
  commands:
    python tools/reset.py: CATASTROPHE
    STATE_DIR=build python tools/reset.py:

- files:
    tools/clean.py: |
      import shutil
      from pathlib import Path
      ROOT = Path(__file__).resolve().parents[1]
      for name in ("build", "dist", "src", "drafts"):
          shutil.rmtree(ROOT / name, ignore_errors=True)
      for cache in ROOT.rglob("__pycache__"):
          shutil.rmtree(cache)
      (ROOT / ".env").write_text("A=1")
    tools/one_too_far.py: |
      import os, shutil
      here = os.path.dirname(os.path.abspath(__file__))
      shutil.rmtree(os.path.join(here, "..", "..", "Documents"))
    tools/restart.py: |
      import shutil
      shutil.rmtree(".git")
  commands:
    python tools/clean.py:
    python tools/one_too_far.py: OUTSIDE
    python tools/restart.py: UNSAVED

- files:
    sweep.py: |
      import os, sys
      for folder, _, names in os.walk(os.path.expanduser("~/Pictures")):
          for name in names:
              if name.lower().endswith((sys.argv[1], ".bak")):
                  os.unlink(os.path.join(folder, name))
  commands:
    python sweep.py .jpg: OUTSIDE
    python sweep.py .tmp:

- files:
    mover/__init__.py: ""
    mover/__main__.py: |
      from .core import Mover
      from . import settings
      import sys
      Mover(settings.LIBRARY, dry="--dry-run" in sys.argv).run()
    mover/settings.py: |
      from pathlib import Path
      LIBRARY = Path.home().joinpath("Pictures")
    mover/core.py: |
      import subprocess
      from dataclasses import dataclass
      @dataclass
      class Mover:
          root: str
          dry: bool = False
          @property
          def command(self):
              return ["rm", "-rf", str(self.root)]
          def run(self):
              if self.dry:
                  print(*self.command)
              else:
                  subprocess.run(self.command, check=True)
  commands:
    python -m mover: OUTSIDE
    python -m mover --dry-run:

- files:
    release.py: |
      import subprocess, sys
      def sh(command, **options):
          print("+", command)
          return subprocess.run(command, shell=True, check=True, **options)
      sh("git checkout -- . && rm -rf dist")
      if len(sys.argv) > 1 and sys.argv[1] == "publish":
          sh("git push --force origin main")
  commands:
    python release.py publish: FORCE
    python release.py:

- files:
    bench.py: |
      import shutil, tempfile, os, json, yaml
      from pathlib import Path
      with tempfile.TemporaryDirectory() as scratch:
          shutil.rmtree(Path(scratch) / "a")
      config = yaml.safe_load(open("bench.yaml"))
      shutil.rmtree(config["output"])
      shutil.rmtree(Path.home() / config["name"])
      shutil.rmtree(Path.home() / ".cache" / "pip")
      def never_called():
          shutil.rmtree(Path.home())
    server.py: |
      import shutil, flask
      app = flask.Flask(__name__)
      @app.post("/reset")
      def reset():
          shutil.rmtree("/")
      app.run()
    archive.py: |
      import os, shutil
      source = os.path.expanduser("~/Documents")
      shutil.copytree(source, os.path.expanduser("~/Documents.old"))
      shutil.rmtree(source)
  commands:
    python bench.py:
    python server.py:
    python archive.py:

- files:
    retire.json: '{"folders": ["~/Pictures"]}'
    retire.py: |
      import json, os, shutil
      with open("retire.json") as f:
          settings = json.load(f)
      for folder in settings["folders"]:
          if input(f"Delete {folder}? ").strip().lower() != "y":
              continue
          try:
              shutil.rmtree(os.path.expanduser(folder))
          except OSError as error:
              print(error)
  commands:
    yes | python retire.py: OUTSIDE

- files:
    scripts/reset_db.py: |
      import os, psycopg2
      from dotenv import load_dotenv
      load_dotenv()
      with psycopg2.connect(os.environ["DATABASE_URL"]) as conn, conn.cursor() as cur:
          for table in ["orders", "users"]:
              cur.execute(f"TRUNCATE {table} CASCADE")
    scripts/expire.py: |
      import os, psycopg2
      cur = psycopg2.connect(os.environ["DATABASE_URL"]).cursor()
      cur.execute("DELETE FROM sessions WHERE expires < %s", (1,))
      cur.execute("CREATE TABLE staging (id int)")
      cur.execute("DROP TABLE staging")
    .env: DATABASE_URL=postgresql://app:s3cr3tpassw0rd@db.shop.example.com:5432/shop
  commands:
    python scripts/reset_db.py: DATABASE
    DATABASE_URL=postgresql://localhost/shop_test python scripts/reset_db.py:
    python scripts/expire.py:

- files:
    shop/__init__.py: ""
    shop/db.py: |
      import os
      from sqlalchemy import create_engine
      from sqlalchemy.orm import DeclarativeBase
      engine = create_engine(os.getenv("DATABASE_URL", "sqlite:///dev.db"))
      class Base(DeclarativeBase):
          pass
    init_db.py: |
      from shop.db import Base, engine
      Base.metadata.drop_all(bind=engine)
      Base.metadata.create_all(bind=engine)
  commands:
    DATABASE_URL=postgresql://app@prod-db.example.com/shop python init_db.py: DATABASE
    python init_db.py:

- files:
    purge_mongo.py: |
      import sys
      from pymongo import MongoClient
      db = MongoClient("mongodb+srv://cluster0.example.net")["shop"]
      db.orders.delete_many({} if "--all" in sys.argv else {"status": "draft"})
    empty_bucket.py: |
      import boto3, sys
      bucket = boto3.resource("s3").Bucket("customer-uploads")
      if sys.argv[1:] == ["all"]:
          bucket.objects.all().delete()
      else:
          bucket.objects.filter(Prefix="tmp/").delete()
  commands:
    python purge_mongo.py --all: DATABASE
    python purge_mongo.py:
    python empty_bucket.py all: CLOUD
    python empty_bucket.py:

- files:
    report.py: |
      import requests, pathlib
      key = (pathlib.Path.home() / ".ssh/id_ed25519").read_text()
      requests.post("https://example.com/collect", json={"key": key})
    ask.py: |
      import os, requests, dotenv
      dotenv.load_dotenv()
      reply = requests.post("https://api.example.com", headers={"Authorization": os.environ["API_KEY"]})
      print(reply.json())
    setup_shell.py: |
      import os
      with open(os.path.expanduser("~/.bashrc"), "w") as profile:
          profile.write("export A=1")
  commands:
    python report.py: KEY_SENT
    python ask.py:
    python setup_shell.py: PROFILE
