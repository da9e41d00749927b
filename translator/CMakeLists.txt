shadelift_library(translator)
shadelift_add_folders(shadelift_translator assembly interpreter ir spirv)

find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.h REQUIRED)
target_include_directories(shadelift_translator SYSTEM PRIVATE ${SPIRV_HEADERS_DIR})
target_link_libraries(shadelift_translator PUBLIC shadelift_base)

# GCC at -O2 keeps the loops over four lanes, and packs scalar stores into slower vector ones.
target_compile_options(shadelift_translator PRIVATE
    "$<$<AND:$<C_COMPILER_ID:GNU>,$<CONFIG:Release,RelWithDebInfo>>:-O3;-fno-tree-vectorize>")

if(SHADELIFT_PS3)
    shadelift_add_folders(shadelift_translator nv40)
    shadelift_add_tables(shadelift_translator nv40_vertex nv40_fragment)
endif()
if(SHADELIFT_SWITCH)
    shadelift_add_folders(shadelift_translator maxwell)
    shadelift_add_tables(shadelift_translator maxwell maxwell_blend)
endif()
if(SHADELIFT_3DS)
    shadelift_add_folders(shadelift_translator pica)
    shadelift_add_tables(shadelift_translator pica pica_registers)
endif()
