add_executable(translate_digests project/consumer/translate.c)
shadelift_configure(translate_digests)
target_link_libraries(translate_digests PRIVATE
    shadelift_translator$<$<BOOL:${SHADELIFT_SHARED}>:_shared>)
set_target_properties(translate_digests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
