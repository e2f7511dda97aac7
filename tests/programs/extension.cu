// A Python extension.
#include <Python.h>

__global__ void fill(int* out) { *out = 1; }

static PyObject* work(PyObject* /*module*/, PyObject* /*none*/) {
  int status = cudaFree(nullptr);  // @cuda
  return PyLong_FromLong(status);  // @after
}

static PyMethodDef methods[] = {{"work", work, METH_NOARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_extension() { return PyModule_Create(&module); }
