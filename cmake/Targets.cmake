# How every Shadelift target is compiled.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(SHADELIFT_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)

# Private headers are named from the top of the tree: "base/arena.h".
function(shadelift_configure target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_include_directories(${target} SYSTEM PRIVATE ${SHADELIFT_GENERATED_DIR})
    target_compile_definitions(${target} PRIVATE
        SLF_WITH_PS3=$<BOOL:${SHADELIFT_PS3}>
        SLF_WITH_SWITCH=$<BOOL:${SHADELIFT_SWITCH}>
        SLF_WITH_3DS=$<BOOL:${SHADELIFT_3DS}>
        SLF_WITH_RUNTIME=$<BOOL:${SHADELIFT_RUNTIME}>
        SLF_WITH_VULKAN=$<AND:$<BOOL:${SHADELIFT_RUNTIME}>,$<BOOL:${SHADELIFT_VULKAN}>>)
    # A fused multiply-add would make results depend on the host's processor.
    if(MSVC)
        target_compile_options(${target} PRIVATE /W4 /utf-8 /fp:precise
            $<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    else()
        target_compile_options(${target} PRIVATE -ffp-contract=off -fno-semantic-interposition
            -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wformat=2 -Wundef
            -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${SHADELIFT_WERROR}>:-Werror>)
        target_compile_definitions(${target} PRIVATE _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
    endif()
    if(MINGW) # Its isnan() warns of a branch that it does not take.
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
    endif()
endfunction()

# Adds every C file of the named folders, which are relative to the calling CMakeLists.txt.
function(shadelift_add_folders target)
    foreach(folder ${ARGN})
        file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.c)
        target_sources(${target} PRIVATE ${sources})
    endforeach()
endfunction()

# Makes a static library that is not installed from the named folders.
function(shadelift_private_library target)
    add_library(${target} STATIC)
    shadelift_configure(${target})
    shadelift_add_folders(${target} ${ARGN})
endfunction()

# Makes the static library Shadelift::NAME from the calling folder. Its public headers are in include/.
function(shadelift_library name)
    set(target shadelift_${name})
    add_library(${target} STATIC)
    add_library(Shadelift::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    set_property(GLOBAL APPEND PROPERTY SHADELIFT_LIBRARIES ${name})
    shadelift_configure(${target})
    shadelift_add_folders(${target} .)
    target_include_directories(${target} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
    if(SHADELIFT_SHARED AND NOT name STREQUAL base)
        # Put off until the folder has named all of the library's dependencies.
        cmake_language(EVAL CODE "cmake_language(DEFER CALL shadelift_shared_library ${name})")
    endif()
endfunction()

# What clang-tidy needs built before it can read the sources.
add_custom_target(generated_headers)
