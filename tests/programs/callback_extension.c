// A Python extension that calls back into Python. It loads in any release from 3.6 on.
#define Py_LIMITED_API 0x03060000
#include <Python.h>

static PyObject* work(PyObject* module, PyObject* number) {
  long twice = 2 * PyLong_AsLong(number);  // @work
  twice += module == NULL;                 // @second
  twice += module == NULL;                 // @third
  return PyLong_FromLong(twice);
}

/// Calls the function from so many native frames deeper.
static PyObject* descend(PyObject* function, long depth) {
  if (depth > 0) return descend(function, depth - 1);
  return PyObject_CallObject(function, NULL);  // @callback
}

static PyObject* call(PyObject* module, PyObject* function) {
  (void)module;
  return descend(function, 80);
}

static PyMethodDef methods[] = {{"work", work, METH_O, NULL}, {"call", call, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ops", NULL, -1, methods, 0, 0, 0, 0};

PyMODINIT_FUNC PyInit_ops(void) { return PyModule_Create(&definition); }
