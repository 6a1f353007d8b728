"""The step of `pip install` that compiles the native client. Without a compiler it is left out, and Python serves."""

import os
import sys

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import LinkError


class BuildClient(build_ext):
    """Setuptools builds modules, and this is a program."""

    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split("."))

    def build_extension(self, ext: Extension) -> None:
        if sys.platform == "win32":
            return  # The client speaks to a Unix socket.
        sources = [str(source) for source in ext.sources]
        objects = self.compiler.compile(sources, output_dir=self.build_temp, extra_postargs=["-O2"])
        folder, name = os.path.split(self.get_ext_fullpath(ext.name))
        if sys.platform == "linux":
            # Loading the C library is a third of a run. Not every system has it in this form.
            try:
                self.compiler.link_executable(objects, name, folder, extra_postargs=["-static", "-s"])
                return
            except LinkError:
                pass
        self.compiler.link_executable(objects, name, folder)
