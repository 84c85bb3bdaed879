# Three symbols that Rust's MSVC target expects from Microsoft's C runtime, and mingw-w64 lacks.

        .globl  __chkstk, _fltused, "??_7type_info@@6B@"

        .text
# Touches each page of a large stack frame. GCC has the same routine under another name.
__chkstk:
        jmp     ___chkstk_ms

        .data
# A panic's type descriptor points at this table, and nothing calls through it.
"??_7type_info@@6B@":
        .zero   8
# Only marks a program as one that uses floating point.
_fltused:
        .zero   4
