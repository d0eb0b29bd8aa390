/* A Python extension. Build it with -DLEAK or -DOVERFLOW to plant a bug. */
#include <Python.h>

static PyObject *greet(PyObject *module, PyObject *name)
{
	(void)module;

	PyObject *text = PyUnicode_FromFormat("hello, %S", name);
	if (!text)
		return NULL;

	PyObject *bytes = PyUnicode_AsUTF8String(text);
#ifndef LEAK
	Py_DECREF(text);
#endif
	return bytes;
}

static PyObject *stars(PyObject *module, PyObject *count)
{
	(void)module;

	size_t length = PyLong_AsSize_t(count);
	if (PyErr_Occurred())
		return NULL;

#ifdef OVERFLOW
	char *text = PyMem_Malloc(length);
#else
	char *text = PyMem_Malloc(length + 1);
#endif
	if (!text)
		return PyErr_NoMemory();
	memset(text, '*', length);
	text[length] = '\0';

	PyObject *result = PyUnicode_FromStringAndSize(text, (Py_ssize_t)length);
	PyMem_Free(text);
	return result;
}

static PyMethodDef methods[] = {
	{ "greet", greet, METH_O, NULL },
	{ "stars", stars, METH_O, NULL },
	{ 0 },
};

static struct PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "greeting",
					 .m_methods = methods };

PyMODINIT_FUNC PyInit_greeting(void);

PyMODINIT_FUNC PyInit_greeting(void)
{
	return PyModule_Create(&definition);
}
