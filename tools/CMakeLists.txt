if(NOT SHADELIFT_TOOLS)
    return()
endif()

find_package(PNG REQUIRED)

shadelift_private_library(tool_common common)
target_link_libraries(tool_common PUBLIC shadelift_translator PRIVATE PNG::PNG)

# Makes the program NAME from the calling folder, linked to tool_common and the libraries that follow.
function(shadelift_tool name)
    add_executable(${name})
    shadelift_configure(${name})
    shadelift_add_folders(${name} .)
    target_link_libraries(${name} PRIVATE tool_common ${ARGN})
    if(WIN32) # Arguments then arrive in UTF-8.
        target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tools/common/utf8.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
    endif()
endfunction()

add_subdirectory(examples)
add_subdirectory(shadertest)
if(SHADELIFT_RUNTIME)
    add_subdirectory(scene)
    add_subdirectory(gpureplay)
endif()
if(SHADELIFT_SHADERDUMP AND SHADELIFT_CACHE)
    add_subdirectory(shaderdump)
endif()
if(TARGET shaderdump AND SHADELIFT_RUNTIME AND UNIX) # It starts callgrind.
    add_subdirectory(shadebench)
endif()
