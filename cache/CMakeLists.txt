if(NOT SHADELIFT_CACHE)
    return()
endif()

shadelift_library(cache)

find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_library(LZ4_LIBRARY NAMES lz4 liblz4 REQUIRED)
target_include_directories(shadelift_cache SYSTEM PRIVATE ${LZ4_INCLUDE_DIR})
target_link_libraries(shadelift_cache PUBLIC shadelift_translator
    PRIVATE $<BUILD_INTERFACE:${LZ4_LIBRARY}> $<INSTALL_INTERFACE:Shadelift::lz4>)
