# LUM_CHECK_FOLDERS: refuses to install where a name would not survive make, libtool, a run path or pkg-config.
AC_DEFUN([LUM_CHECK_FOLDERS], [
for folder_option in prefix exec_prefix bindir libdir includedir datarootdir datadir mandir; do
    eval "folder=\$$folder_option"
    # A default starts with another folder's variable.
    folder=$(printf '%s.' "$folder" | LC_ALL=C sed '1s/^\${[[a-z_]]*}//' | LC_ALL=C tr -d 'A-Za-z0-9/._+@=~-'; echo .)
    AS_IF([test "$(printf '%s' "$folder" | LC_ALL=C tr -d '\200-\377')" != .],
          [eval "folder=\$$folder_option"
           AC_MSG_ERROR([libtool cannot install in "$folder": choose a $folder_option with no spaces, and no punctuation but / . _ - + @ = ~])])
    AS_IF([test "$folder" != .], [folders_are_ascii=no])
done
])

# LUM_RUN_PATH: sets RUN_PATH to the flag that lets a program find the library, unless the loader searches there anyway.
AC_DEFUN([LUM_RUN_PATH], [
folder=$(
    test "$prefix" != NONE || prefix=$ac_default_prefix
    test "$exec_prefix" != NONE || exec_prefix=$prefix
    eval "folder=$libdir" && eval "folder=$folder" && echo "$folder"
)
AS_CASE([" $sys_lib_dlsearch_path_spec /lib64 /usr/lib64 "], [*" $folder "*], [RUN_PATH=], [RUN_PATH=' -Wl,-rpath,${libdir}'])
AC_SUBST([RUN_PATH])
])
