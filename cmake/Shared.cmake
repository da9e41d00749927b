# Makes Shadelift::NAME_shared from each static library's objects, so nothing is compiled twice.
# Each keeps a hidden copy of what it uses of the base library.

# Windows has no attribute that exports from a DLL and leaves a static library alone, so a DLL's
# exports are listed from its public headers.
function(shadelift_list_exports name target)
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/include/shadelift/*.h)
    set(headers_of_PS3 "nv40|rsx|gcm|video_out")
    set(headers_of_SWITCH "maxwell")
    set(headers_of_3DS "pica|gsp")
    set(headers_of_VULKAN "vulkan")
    foreach(part PS3 SWITCH 3DS VULKAN)
        if(NOT SHADELIFT_${part})
            list(FILTER headers EXCLUDE REGEX "/(${headers_of_${part}})[^/]*$")
        endif()
    endforeach()
    set(exports "EXPORTS\n")
    foreach(header ${headers})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
        file(READ ${header} text)
        string(REGEX MATCHALL "SLF_API[^(]*" declarations "${text}")
        list(TRANSFORM declarations REPLACE ".*[^a-z0-9_]" "")
        foreach(function ${declarations})
            string(APPEND exports "${function}\n")
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT ${name}.def CONTENT "${exports}")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.def)
endfunction()

function(shadelift_shared_library name)
    set(static shadelift_${name})
    set(shared ${static}_shared)
    add_library(${shared} SHARED $<TARGET_OBJECTS:${static}>)
    add_library(Shadelift::${name}_shared ALIAS ${shared})
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name}_shared LINKER_LANGUAGE C
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        INSTALL_RPATH "$ORIGIN")
    if(NOT MSVC) # There the import library would take the static one's name.
        set_target_properties(${shared} PROPERTIES OUTPUT_NAME ${static})
    endif()
    if(WIN32)
        shadelift_list_exports(${name} ${shared})
    elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
        target_link_options(${shared} PRIVATE LINKER:--exclude-libs,ALL)
    endif()
    target_include_directories(${shared} INTERFACE $<INSTALL_INTERFACE:include>
        $<BUILD_INTERFACE:$<TARGET_PROPERTY:${static},INTERFACE_INCLUDE_DIRECTORIES>>)

    get_target_property(dependencies ${static} LINK_LIBRARIES)
    foreach(dependency ${dependencies})
        if(TARGET ${dependency}_shared)
            target_link_libraries(${shared} PUBLIC ${dependency}_shared)
        elseif(dependency STREQUAL Vulkan::Vulkan) # The public headers include it.
            target_link_libraries(${shared} PUBLIC ${dependency})
        else()
            target_link_libraries(${shared} PRIVATE ${dependency})
        endif()
    endforeach()
    target_link_libraries(${shared} PRIVATE shadelift_base)
endfunction()
