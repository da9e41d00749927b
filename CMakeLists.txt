cmake_minimum_required(VERSION 3.21)
project(Shadelift VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Runs PS3, Switch and 3DS shaders and command streams on Vulkan")

option(SHADELIFT_PS3 "Support the PS3 (NV40, RSX)" ON)
option(SHADELIFT_SWITCH "Support the Switch (Maxwell)" ON)
option(SHADELIFT_3DS "Support the 3DS (PICA200)" ON)
set(everything OFF)
if(PROJECT_IS_TOP_LEVEL AND SHADELIFT_PS3 AND SHADELIFT_SWITCH AND SHADELIFT_3DS)
    set(everything ON)
endif()
option(SHADELIFT_CACHE "Build the cache (needs LZ4)" ${PROJECT_IS_TOP_LEVEL})
option(SHADELIFT_RUNTIME "Build the runtime (needs the cache)" ${PROJECT_IS_TOP_LEVEL})
option(SHADELIFT_VULKAN "Give the runtime its Vulkan back end" ON)
option(SHADELIFT_TOOLS "Build the tools" ${everything})
option(SHADELIFT_SHADERDUMP "Give the tools shaderdump and shadebench (need shaderc and more)" ON)
option(SHADELIFT_TESTS "Build the tests" ${everything})
option(SHADELIFT_SHARED "Build shared libraries beside the static ones" ${PROJECT_IS_TOP_LEVEL})
option(SHADELIFT_INSTALL "Install and package" ${PROJECT_IS_TOP_LEVEL})
option(SHADELIFT_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)
option(SHADELIFT_WERROR "Treat warnings as errors" OFF)

if((SHADELIFT_TOOLS OR SHADELIFT_TESTS) AND NOT (SHADELIFT_PS3 AND SHADELIFT_SWITCH AND SHADELIFT_3DS))
    message(FATAL_ERROR "The tools and the tests need all three consoles. "
        "Add -DSHADELIFT_TOOLS=OFF -DSHADELIFT_TESTS=OFF.")
endif()

if(SHADELIFT_TESTS AND NOT (SHADELIFT_TOOLS AND SHADELIFT_RUNTIME AND SHADELIFT_VULKAN
                            AND (SHADELIFT_SHADERDUMP OR CMAKE_CROSSCOMPILING)))
    message(FATAL_ERROR "The tests need all the tools, the runtime and Vulkan. Add -DSHADELIFT_TESTS=OFF.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Shared.cmake)

foreach(folder base gen translator cache runtime tools)
    add_subdirectory(${folder})
endforeach()
if(SHADELIFT_INSTALL)
    include(cmake/Install.cmake)
endif()
if(SHADELIFT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
