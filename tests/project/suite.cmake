add_executable(translate_digests project/consumer/translate.c)
shadelift_configure(translate_digests)
target_link_libraries(translate_digests PRIVATE
    shadelift_translator$<$<BOOL:${SHADELIFT_SHARED}>:_shared>)
set_target_properties(translate_digests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(consumer_checked OBJECT project/consumer/all_libraries.c) # For the warnings and the linter.
shadelift_configure(consumer_checked)
target_link_libraries(consumer_checked PRIVATE shadelift_runtime)
