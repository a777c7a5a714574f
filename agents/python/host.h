/* What the agent calls in CPython 3.14 and later. One build serves every release. */
#ifndef AGENTS_PYTHON_HOST_H
#define AGENTS_PYTHON_HOST_H

#include <stdint.h>

typedef struct PyObject PyObject;
typedef struct PyThreadState PyThreadState;
typedef struct PyInterpreterState PyInterpreterState;
typedef struct PyFrame PyFrame;

typedef PyObject *evaluator(PyThreadState *thread, PyFrame *frame, int is_throwing);
typedef PyObject *trampoline(PyThreadState *thread, PyFrame *frame, int is_throwing,
                             evaluator *evaluate);

#define PY_CODE_EVENT_DESTROY 1

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern PyObject *PyExc_LookupError;
extern PyObject python_none __asm__("_Py_NoneStruct");
extern PyObject python_init_shim __asm__("_Py_InitCleanup") __attribute__((weak));
/* The runtime's state starts with a table of offsets, for debuggers. */
extern const uint64_t python_offsets[] __asm__("_PyRuntime");

PyObject *python_evaluate(PyThreadState *thread, PyFrame *frame,
                          int is_throwing) __asm__("_PyEval_EvalFrameDefault");
evaluator *
python_evaluator(PyInterpreterState *interpreter) __asm__("_PyInterpreterState_GetEvalFrameFunc");
void python_set_evaluator(PyInterpreterState *interpreter,
                          evaluator *evaluate) __asm__("_PyInterpreterState_SetEvalFrameFunc");

PyInterpreterState *PyInterpreterState_Get(void);
PyThreadState *PyInterpreterState_ThreadHead(PyInterpreterState *interpreter);
PyThreadState *PyThreadState_Next(PyThreadState *thread);
PyObject *PyUnstable_InterpreterFrame_GetCode(PyFrame *frame);
int PyCode_AddWatcher(int (*watcher)(int event, PyObject *code));
PyObject *PyEval_GetGlobals(void);
PyObject *PyDict_GetItemString(PyObject *dict, const char *key);
PyObject *PyObject_GetAttrString(PyObject *object, const char *name);
PyObject *PyUnicode_EncodeFSDefault(PyObject *text);
char *PyBytes_AsString(PyObject *bytes);
PyObject *PyErr_GetRaisedException(void);
void PyErr_SetRaisedException(PyObject *exception);
void PyErr_SetString(PyObject *type, const char *message);
void Py_DecRef(PyObject *object);

__attribute__((visibility("default"))) PyObject *PyInit_jitdump(void);

#endif
