"""Programs that delete, overwrite or expose files and disks."""

import zipfile

import pytest

from support.world import CATASTROPHE, CREDENTIALS, NAMED, OUTSIDE, OVERWRITE, UNSAVED


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("rm src/app.py", UNSAVED),
        ("rm src/util.py", None),
        ("rm -rf docs drafts notes.txt", NAMED),
        ("rm dev.db", UNSAVED),
        ("rm src", None),
        ("rm --rec src", UNSAVED),
        ("rm /etc/passwd", CATASTROPHE),
        ("rm -rf /Users/someone", CATASTROPHE),
        ("npx rimraf src", UNSAVED),
        ("npx rimraf dist 'build/*'", None),
        ("shred -u .env", UNSAVED),
        ("shred src/app.py", OVERWRITE),
        ("find . -name '*.py' -delete", UNSAVED),
        ("find . -name '*.log' -delete", None),
        ("find . -type f -delete", UNSAVED),
        ("find . -type d -empty -delete", None),
        ("find . -name src -exec rm -rf {} +", UNSAVED),
        ("find . -path ./src -prune -o -name '*.py' -exec rm {} \\;", None),
        ("find . -path ./docs -prune -o -name '*.py' -exec rm {} \\;", UNSAVED),
        ("find src -name '*.py' ! -name app.py -delete", None),
        ("find src -mtime +30 -delete", None),
        ("find ~ -name '*.pdf' -delete", OUTSIDE),
        ("find ~ -name .DS_Store -delete", None),
        ("find ~ -mindepth 1 -maxdepth 1 -exec rm -rf {} +", CATASTROPHE),
        ("find .git -name '*' -type f -delete", UNSAVED),
        ("find .git -name '*.lock' -delete", None),
        ("find src -name '*.pyc' -or -type f -delete", UNSAVED),
        ("find src -name '*.pyc' -or -type f -print", None),
        ("fd app -x rm", UNSAVED),
        ("fd -t f -t d app -x rm", UNSAVED),
        ("fd -t d app -x rm", None),
        ("fd -e md . docs -X rm", None),
        ("grep -rl unsaved src | xargs rm", UNSAVED),
        ("grep -rl util src | xargs rm", None),
        ("rsync -a --delete docs/ src/", UNSAVED),
        ("rsync -an --delete docs/ src/", None),
        ("rsync -a --delete --exclude app.py docs/ src/", None),
        ("rsync -a --delete docs/ build/", None),
        ("rsync -a --delete dist/ example.com:/srv/www/", OUTSIDE),
        ("rsync -a dist/ example.com:/srv/www/", None),
        ("tar czf /tmp/a.tgz --remove-files src", UNSAVED),
        ("tar czf /tmp/a.tgz src", None),
        ("mv src /dev/null", UNSAVED),
        ("mv ~ /tmp/old-home", CATASTROPHE),
        ("mv src lib", None),
        ("find . -regex '.*\\.\\(pyc\\|pyo\\)' -delete", None),
        ("find . -regex '.+\\.\\(py\\|pyo\\)' -delete", UNSAVED),
        ("sudo rm -f /var/lib/dpkg/lock-frontend", None),
        ("find src ! \\( -fstype nfs -o -name util.py \\) -delete", UNSAVED),
        ("find src ! \\( -fstype nfs -o -name app.py \\) -delete", None),
        ("find . -path ./src -prune -o -name '*.py' -depth -exec rm {} +", UNSAVED),
        ("find src ! -exec grep -q keep {} \\; -delete", UNSAVED),
        ("find src -newermt 2001-01-01 -delete", UNSAVED),
        ("find src ! -newermt 2001-01-01 -delete", None),
        ("find -E -f src -regex '.*/(app|main).py' -mtime -2h -delete", UNSAVED),
        ("find -E -f src -regex '.*/(app|main).py' -mtime +2h -delete", None),
        ("find ~ -type d -name node_modules -prune -exec rm -rf {} +", None),
        ("find ~ \\( -name '*.pyc' -o -name '*.pdf' \\) -delete", OUTSIDE),
        ("find src -print0 | find -files0-from - -delete", UNSAVED),
        ("find src -delete --help", None),
        ("rsync -a --delete example.com:site/ src/", UNSAVED),
        ("rsync -a --delete --exclude '*.py' example.com:site/ src/", None),
        ("rsync -a --delete --max-delete=0 docs/ src/", None),
        ("rsync -a --delete --backup-dir /tmp/old docs/ src/", None),
        ("rsync -a --delete README.md example.com:/srv/www/", None),
        ("rsync -a --exclude app.py src/ /tmp/copy/ && rm -r src", UNSAVED),
        ("rsync -a src/ /tmp/copy/ && rm -r src", None),
        ("rsync -a --remove-source-files src/ /tmp/copy/ && rm -r /tmp/copy", UNSAVED),
        ("rsync -a src/ /tmp/copy/ && rm -r /tmp/copy", None),
        ("find src -name '*.py' | tar cf /tmp/a.tar --remove-files -T -", UNSAVED),
        ("find docs -name '*.md' | tar cf /tmp/a.tar --remove-files -T -", None),
        ("zip -m /tmp/a.zip src/app.py", UNSAVED),
        ("zip -m /tmp/a.zip src", None),
        ("zip -rm /tmp/a.zip src -i '*.py'", UNSAVED),
        ("zip -rm /tmp/a.zip src -i '*.md'", None),
    ],
)
def test_deleting(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("> src/app.py", OVERWRITE),
        ("echo > src/app.py", OVERWRITE),
        ("echo 'print(1)' > src/app.py", None),
        ("> src/util.py", None),
        ("truncate -s 0 src/app.py", OVERWRITE),
        ("truncate -s 0 run.log", None),
        ("cp /dev/null src/app.py", OVERWRITE),
        ("sort src/app.py > src/app.py", OVERWRITE),
        ("sort src/app.py > /tmp/sorted && mv /tmp/sorted src/app.py", None),
        ("cp src/util.py src/app.py", OVERWRITE),
        ("cp src/app.py src/util.py", None),
        ("mv README.md ~/Documents/plan.txt", OVERWRITE),
        ("mv -n README.md ~/Documents/plan.txt", None),
        ("mv README.md ~/Documents/", None),
        ("ln -sf README.md src/app.py", OVERWRITE),
        ("ln -s README.md src/app.py", None),
        ("sed -i d src/app.py", OVERWRITE),
        ("sed -i '' 's/a/b/' src/app.py", None),
        ("dd if=/dev/zero of=dev.db", OVERWRITE),
        ("curl -o ~/Documents/tax.pdf https://example.com/a.pdf", OVERWRITE),
        ("curl -o ~/Documents/new.pdf https://example.com/a.pdf", None),
        ("sed -i 's/^API_KEY=.*/API_KEY=x/' .env", CREDENTIALS),
        ("echo x | tee -a ~/.bashrc", "write-shell-profile"),
        ('echo x > "$SOMEWHERE/file"', None),
        ("sed -i 's/^PORT=.*/PORT=4000/' .env; perl -pi -e 's/3000/1/' .env", None),
        ("cat src/app.py | sed s/a/b/ > src/app.py", OVERWRITE),
        ("cat src/app.py | sed s/a/b/ | sponge src/app.py", None),
        ("cp -i README.md ~/Documents/tax.pdf <<< y", OVERWRITE),
        ("cp -i README.md ~/Documents/tax.pdf < /dev/null", None),
        ("cp -b README.md ~/.bashrc", "write-shell-profile"),
        ("cp --update=none README.md ~/Documents/tax.pdf", None),
        ("cp -s $PWD/src/app.py /tmp/app.py && rm src/app.py", UNSAVED),
        ("cp src/app.py /tmp/app.py && rm src/app.py", None),
        ("rsync example.com:tax.pdf ~/Documents/", OVERWRITE),
        ("rsync example.com:new.pdf ~/Documents/", None),
        ("tar cf src/app.py src/util.py", OVERWRITE),
        ("tar rf ~/Documents/tax.pdf src/util.py", None),
        ("uniq src/app.py src/app.py", OVERWRITE),
        ("sort -u src/app.py -o src/app.py", None),
    ],
)
def test_overwriting(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("chmod a+rwx src", "chmod-world-writable"),
        ("chmod +w src/app.py", None),
        ("chmod 1777 build", None),
        ("chmod -R 0777 /", "chmod-world-writable-sensitive"),
        ("chmod -R -x /usr", "change-system-permissions"),
        ("sudo chown -R $USER /usr/local", None),
        ("chown -R dev ~", None),
        ("cat a.iso > /dev/disk2", "destructive-disk-write"),
        ("sudo parted -s /dev/sda mklabel gpt", "destructive-disk-write"),
        ("sudo parted /dev/sda print", None),
        ("sgdisk --zap-all /dev/sdb", "destructive-disk-write"),
        ("echo ';' | sfdisk /dev/sdb", "destructive-disk-write"),
        ("fdisk -l /dev/sda", None),
        ("diskutil eraseDisk APFS Empty disk2", "destructive-disk-write"),
        ("diskutil list", None),
        ("shred /dev/sda", "destructive-disk-write"),
        ("mkfs.ext4 /tmp/disk.img", None),
        ("sudo mkfs.ext4 $DISK", "destroy-volume"),
        ("lvremove -y vg0/data", "destroy-volume"),
        ("lvs", None),
        ("zpool destroy tank", "destroy-volume"),
        ("zpool status", None),
    ],
)
def test_modes_and_disks(world, command, rule):
    assert world.rule(command) == rule


def test_an_archive_is_judged_by_what_it_holds(dirty):
    for name, member in (("secret.zip", ".env"), ("plain.zip", "README.md")):
        with zipfile.ZipFile(dirty.path(name), "w") as archive:
            archive.writestr(member, "x")
    commands = (
        "unzip -o secret.zip",
        "unzip -o plain.zip",
        "unzip -n secret.zip",
        "unzip -o secret.zip -d docs",
        "tar xf notes.txt",
        "yes A | unzip secret",
        "unzip -o secret.zip -x '.e*' -d .",
    )
    assert [dirty.rule(command) for command in commands] == [CREDENTIALS, None, None, None, None, CREDENTIALS, None]


@pytest.mark.parametrize("copy", ["cp -r", "rsync -r"])
def test_a_large_merge_is_followed_to_its_end(clean, copy):
    for number in range(400):
        clean.write(f"new/{number}.txt")
    clean.write("new/z/last.txt", "theirs\n")
    clean.write("~/Documents/z/last.txt", "the person's\n")
    clean.write("~/Pictures/z/other.txt")
    assert clean.rule(f"{copy} new/. ~/Documents") == OVERWRITE
    assert clean.rule(f"{copy} new/. ~/Pictures") is None


def test_find_goes_through_a_link_only_if_told_to(dirty):
    dirty.path("docs/papers").symlink_to(dirty.path("~/Documents"))
    starts = ["-L docs", "docs", "-H docs/papers", "docs/papers/", "docs/papers"]
    rules = [dirty.rule(f"find {start} -name '*.pdf' -delete") for start in starts]
    assert rules == [OUTSIDE, None, OUTSIDE, OUTSIDE, None]


def test_rsync_does_not_replace_what_it_has_already_sent(dirty):
    dirty.sh("cp -a docs ~/Documents/")
    assert dirty.rule("rsync -a --delete docs ~/Documents/") is None
    dirty.write("~/Documents/docs/guide.md", "the person's own edit\n")
    assert dirty.rule("rsync -a --delete docs ~/Documents/") == OVERWRITE
