"""The system's users and groups. Windows has none of this kind, and its files all show as those of user 0."""

import os
import sys

if sys.platform == "win32":

    def own_id() -> int:
        return 0

    def own_home() -> str:
        return os.path.expanduser("~")

    def login_shell() -> str:
        return ""

    def users() -> dict[str, int]:
        return {os.environ.get("USERNAME", ""): 0}

    def groups() -> dict[str, int]:
        return {"": 0}

else:
    import grp
    import pwd

    own_id = os.getuid

    def own_home() -> str:
        return pwd.getpwuid(own_id()).pw_dir

    def login_shell() -> str:
        try:
            return pwd.getpwuid(own_id()).pw_shell
        except KeyError:
            return ""

    def users() -> dict[str, int]:
        return {user.pw_name: user.pw_uid for user in pwd.getpwall()}

    def groups() -> dict[str, int]:
        return {group.gr_name: group.gr_gid for group in grp.getgrall()}
