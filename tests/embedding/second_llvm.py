"""Usage: second_llvm.py LIBNETC ORDER...

Loads libnetc, the package and a shared LLVM in that order, with their symbols in view. Then each generates code and
prints what it computes, twice over.
"""

import os
import sys
from ctypes import CDLL, CFUNCTYPE, RTLD_GLOBAL, byref, c_float, c_int, c_size_t, c_void_p

SOURCE = "input x\nweight a = 6\noutput y = a * x"
IR = b"define i32 @answer() {\n  ret i32 42\n}\n"


def pointer_from(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def load_llvm():
    llvm = CDLL("libLLVM-19.so", RTLD_GLOBAL)
    for part in "TargetInfo", "Target", "TargetMC", "AsmPrinter":
        llvm[f"LLVMInitialize{'X86' if os.uname().machine == 'x86_64' else 'AArch64'}{part}"]()

    def compute():
        module, engine, problem = c_void_p(), c_void_p(), c_void_p()
        text = pointer_from(llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy, IR, c_size_t(len(IR)), b"")
        assert not llvm.LLVMParseIRInContext(pointer_from(llvm.LLVMContextCreate), text, byref(module), byref(problem))
        assert not llvm.LLVMCreateJITCompilerForModule(byref(engine), module, 0, byref(problem))
        return CFUNCTYPE(c_int)(pointer_from(llvm.LLVMGetFunctionAddress, engine, b"answer").value)()

    return compute


def load_library():
    library = CDLL(sys.argv[1], RTLD_GLOBAL)

    def compute():
        model, predictor, cell = c_void_p(), c_void_p(), c_float(7)
        assert not library.netc_compile(SOURCE.encode(), None, c_size_t(0), byref(model))
        assert not library.netc_predictor_create(model, None, c_size_t(0), byref(predictor))
        assert not library.netc_predictor_run(predictor, byref(cell), c_size_t(1), byref(cell), c_size_t(1))
        return cell.value

    return compute


def load_package():
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    import netc

    return lambda: netc.compile(SOURCE).predictor()([7])[0]


loaders = {"llvm": load_llvm, "library": load_library, "package": load_package}
computers = [loaders[name]() for name in sys.argv[2:]]
print(*(float(compute()) for compute in computers * 2))
