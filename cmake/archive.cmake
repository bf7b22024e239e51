# The target package_source, which writes opslib-<version>.tar.gz.
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME opslib-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)

# These patterns meet absolute paths, and the checkout may itself lie in a folder named "build".
string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" source "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" binary "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
  "^${source}/(\\.git|\\.[a-z]*_?cache|build[^/]*|out)(/|$)" "^${binary}(/|$)" "/__pycache__(/|$)")
include(CPack)
