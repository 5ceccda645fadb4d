# Run as a script at every build: writes the git revision of `source` to `output`, which is touched only if that changed.
execute_process(COMMAND git -C "${source}" describe --always --dirty --abbrev=12 --exclude=*
                OUTPUT_VARIABLE revision OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT "${output}" CONTENT "namespace bench::app {
const char* git_revision() { return \"${revision}\"; }
}
")
