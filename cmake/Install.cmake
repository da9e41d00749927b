# What `cmake --install` and `cpack` deliver.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Shadelift)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_prefix /prefix/${pkgconfig_dir} /prefix)

function(install_pkgconfig name requires private_libraries)
    configure_file(cmake/shadelift.pc.in shadelift-${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/shadelift-${name}.pc DESTINATION ${pkgconfig_dir})
endfunction()

# Each library is exported apart, so that using one asks for none of the next one's dependencies.
get_property(libraries GLOBAL PROPERTY SHADELIFT_LIBRARIES)
foreach(name ${libraries})
    install(DIRECTORY ${name}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(TARGETS shadelift_${name} EXPORT ${name})
    if(TARGET shadelift_${name}_shared)
        install(TARGETS shadelift_${name}_shared EXPORT ${name})
    endif()
    install(EXPORT ${name} NAMESPACE Shadelift:: FILE ${name}.cmake DESTINATION ${package_dir})
endforeach()

install_pkgconfig(translator "" "-lshadelift_base -lm -pthread")
if(SHADELIFT_CACHE)
    install_pkgconfig(cache shadelift-translator -llz4)
endif()
if(SHADELIFT_RUNTIME AND SHADELIFT_VULKAN)
    install_pkgconfig(runtime shadelift-cache -lvulkan)
elseif(SHADELIFT_RUNTIME)
    install_pkgconfig(runtime shadelift-cache "")
endif()

configure_file(cmake/ShadeliftConfig.cmake.in ShadeliftConfig.cmake @ONLY)
write_basic_package_version_file(ShadeliftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ShadeliftConfig.cmake
    ${PROJECT_BINARY_DIR}/ShadeliftConfigVersion.cmake DESTINATION ${package_dir})

foreach(tool shaderdump shadertest gpureplay)
    if(TARGET ${tool})
        install(TARGETS ${tool})
        install(FILES docs/man/${tool}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    endif()
endforeach()
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shadelift)
install(FILES isa/README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shadelift/isa)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/shadelift PATTERN man EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME shadelift)
set(CPACK_PACKAGE_CONTACT "The Shadelift authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liblz4-dev, libvulkan-dev, mesa-vulkan-drivers | vulkan-icd")
include(CPack)
