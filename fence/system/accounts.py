"""The system's users and groups. Windows has none of this kind, and its files all show as those of user 0.

Each is looked up by itself, as a company's directory may not let them be listed.
"""

import os
import sys

if sys.platform == "win32":

    def own_id() -> int:
        return 0

    def own_home() -> str:
        return os.path.expanduser("~")

    def login_shell() -> str:
        return ""

    def user_id(name: str) -> int | None:
        return 0 if name == os.environ.get("USERNAME") else None

    def group_id(name: str) -> int | None:
        return None

    def is_a_user(number: int) -> bool:
        return number == 0

    def is_a_group(number: int) -> bool:
        return number == 0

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

    def user_id(name: str) -> int | None:
        try:
            return pwd.getpwnam(name).pw_uid
        except (KeyError, ValueError):
            return None

    def group_id(name: str) -> int | None:
        try:
            return grp.getgrnam(name).gr_gid
        except (KeyError, ValueError):
            return None

    def is_a_user(number: int) -> bool:
        try:
            pwd.getpwuid(number)
        except KeyError:
            return False
        return True

    def is_a_group(number: int) -> bool:
        try:
            grp.getgrgid(number)
        except KeyError:
            return False
        return True
