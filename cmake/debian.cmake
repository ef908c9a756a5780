# `cpack` makes one Debian package of all that `cmake --install` installs.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The carom developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The program, the Python package and the C++ library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, python3-numpy")
# What a program needs to link the library.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libboost-dev libfmt-dev libhwy-dev libmpfr-dev
  librandom123-dev libsleef-dev libtbb-dev libtomlplusplus-dev libxxhash-dev)
include(CPack)
