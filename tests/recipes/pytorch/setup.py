from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="my_ops",
    ext_modules=[CppExtension("my_ops", ["my_ops.cpp"], extra_compile_args={"cxx": ["-g", "-O0"]})],
    cmdclass={"build_ext": BuildExtension},
)
