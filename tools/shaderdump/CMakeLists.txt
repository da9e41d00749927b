# shaderc and SPIRV-Tools. Debian's shaderc leaves glslang for the program to supply, and its shared
# library crashes with the glslang that is packaged beside it.
find_package(PkgConfig REQUIRED)
find_library(SHADERC_LIBRARY NAMES shaderc_combined shaderc REQUIRED)
pkg_check_modules(spirv_tools REQUIRED IMPORTED_TARGET SPIRV-Tools)
add_library(tool_shaderc INTERFACE)
target_link_libraries(tool_shaderc INTERFACE ${SHADERC_LIBRARY})
foreach(part SPIRV glslang MachineIndependent HLSL OGLCompiler GenericCodeGen OSDependent)
    find_library(GLSLANG_${part} ${part})
    if(GLSLANG_${part})
        target_link_libraries(tool_shaderc INTERFACE ${GLSLANG_${part}})
    endif()
endforeach()
target_link_libraries(tool_shaderc INTERFACE PkgConfig::spirv_tools $<$<NOT:$<BOOL:${MSVC}>>:stdc++>)

pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libbrotlidec zlib)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared)

shadelift_private_library(shaderdump_import import)
target_link_libraries(shaderdump_import PUBLIC tool_common shadelift_cache PkgConfig::codecs
    $<$<BOOL:${SHADELIFT_RUNTIME}>:scene_player>)
set_property(GLOBAL APPEND PROPERTY SHADELIFT_TOOL_LIBRARIES shaderdump_import)

shadelift_private_library(shader_languages spirv)
target_link_libraries(shader_languages PUBLIC tool_common shadelift_translator
    PkgConfig::spirv_cross tool_shaderc)

shadelift_tool(shaderdump shaderdump_import shader_languages PkgConfig::jansson)
shadelift_add_folders(shaderdump commands)

# The report's page is compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html)
file(READ report.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT ${SHADELIFT_GENERATED_DIR}/report_page.h
    CONTENT "static const unsigned char report_page[] = {${page}0};\n")
