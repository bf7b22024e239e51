find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_path(EXIF_INCLUDE_DIR libexif/exif-data.h REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

add_executable(example_image main.cpp picture.cpp)
target_include_directories(example_image SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${EXIF_INCLUDE_DIR})
target_link_libraries(example_image PRIVATE opslib::opslib opslib_warnings ${EXIF_LIBRARY})
set_source_files_properties(picture.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
opslib_share_engine(example_image)

add_test(NAME example.image.test_card COMMAND example_image)

function(add_sample_test file expected)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${file})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME example.image.${file} WORKING_DIRECTORY ${folder}
    COMMAND example_image ${CMAKE_CURRENT_SOURCE_DIR}/samples/${file})
  set_tests_properties(example.image.${file} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()
add_sample_test(odd_size.jpg "same bytes.*4_fused.png")
add_sample_test(smallest_grey.png "same bytes.*4_fused.png")
add_sample_test(too_small.png "is 5 by 3 pixels, but the crop needs 8 by 8")
add_sample_test(cut_short.jpg "is damaged")
add_sample_test(missing.png "there is no file")

# One picture, stored in each of EXIF's ways. Its blocks are flat, so JPEG loses nothing.
add_sample_test(orientation_1.jpg "same bytes")
set_tests_properties(example.image.orientation_1.jpg PROPERTIES FIXTURES_SETUP orientation_1)
foreach(way RANGE 2 8)
  add_sample_test(orientation_${way}.jpg "EXIF orientation ${way}.*same bytes")
  set_tests_properties(example.image.orientation_${way}.jpg PROPERTIES
    FIXTURES_SETUP orientation_${way})
  add_test(NAME example.image.upright_${way} COMMAND ${CMAKE_COMMAND} -E compare_files
    orientation_1.jpg/out/0_input.png orientation_${way}.jpg/out/0_input.png)
  set_tests_properties(example.image.upright_${way} PROPERTIES
    FIXTURES_REQUIRED "orientation_1;orientation_${way}")
endforeach()
