sdtkit-dtrace(1)

# NAME

sdtkit-dtrace - a drop-in replacement for SystemTap's dtrace

# SYNOPSIS

*sdtkit-dtrace* *-h*|*-G* [_option_]... *-s* _file.d_ [*-o* _file_] [_object_]...

# DESCRIPTION

Builds that call *dtrace*(1) work unchanged if *DTRACE* names this program. Give
its full path, since a configure that uses *AC_PATH_PROG* ignores a bare name:

```
./configure --enable-dtrace DTRACE="$(command -v sdtkit-dtrace)"
```

The header has the same macros, built on _sys/sdt.h_, and takes the same *sed* edits.
Argument types are not checked. Its headers and objects mix with dtrace's.

New projects are better served by *sdtkit gen --header*, which checks types and
needs no object.

# OPTIONS

*-h*
	Write a header.

*-G*
	Write an object that defines the semaphores. The same input, compiler and
	flags give the same bytes.

*-s* _file.d_
	The provider file.

*-o* _file_
	The output. The default is the input's base name with _.h_ or _.o_, in the
	current directory.

*-C*
	Run the C preprocessor on the provider file. Without it, macros are not
	expanded, and every branch of a condition that might be taken is kept.

*-I*_dir_, *-D*_name_[=_value_]
	Passed to the preprocessor and to the compiler. Semaphores are hidden
	symbols unless *STAP_SDT_V1* or *STAP_SDT_V2* is defined.

*-k*
	Keep the preprocessed input and the object's source in the current
	directory, and print their names.

*-32*, *-64*, *-fpic*, *-fPIC*, *-x* _arg_, *--no-pyparsing*, *--types*, _object_
	Ignored.

# DIFFERENCES FROM DTRACE

- A declaration that cannot be read is an error with its line and column. It
  never costs a probe silently. So are two probes that would share a macro.
- *probe name(void)* has no arguments, and a probe under *#if 0* has no macro.
- *\_ENABLED()* reads its semaphore each time, so a loop can poll it.
- The semaphores start a page and survive *--gc-sections*, so guarded probes fire
  under lld and mold. They are weak, so two copies of the object can be linked.
- The object has debug information only if *CFLAGS* asks for it.
- After an error the earlier output is untouched and no temporary file is left.

As with dtrace, include the header before _sys/sdt.h_, and do not use plain
*DTRACE_PROBE* after it.

# ENVIRONMENT

*CPP*
	The preprocessor for *-C*. The default is *cpp*.

*CC*, *CFLAGS*
	The compiler for *-G* and its flags. The default is *gcc*. Pass the flags
	of the program's other objects, so that it keeps its CET or BTI marking.

*TMPDIR*
	Where the compiler writes.

# EXIT STATUS

0 on success, 1 on any failure.

# SEE ALSO

*dtrace*(1), *sdtkit*(1), *sdtkit-gen*(1)
