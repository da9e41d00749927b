#include "tools/common/image.h"

#include "base/error.h"
#include "base/file.h"
#include "tools/common/walk.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 4 };

typedef struct png_source {
    const char *path;
    slf_bytes unread;
    slf_error *error;
} png_source;

static void take_bytes(png_structp png, png_bytep to, size_t size) {
    png_source *source = png_get_io_ptr(png);
    if (size > source->unread.size)
        png_error(png, "the file is cut short");
    memcpy(to, source->unread.data, size);
    source->unread = (slf_bytes){source->unread.data + size, source->unread.size - size};
}

static void give_up(png_structp png, const char *cause) {
    const png_source *source = png_get_error_ptr(png);
    slf_fail(source->error, SLF_ERROR_MALFORMED, "%s: %s", path_name(source->path), cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *text) {
    (void)png;
    (void)text;
}

// libpng's one-call reader would apply the file's gamma, and these values are data.
static bool decode(png_structp png, png_infop info, rgba_image *image) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, LARGEST_IMAGE_SIDE, LARGEST_IMAGE_SIDE);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (image->width * image->height > MOST_IMAGE_PIXELS)
        png_error(png, "the image has more than 64 Mi pixels");
    size_t pitch = (size_t)image->width * CHANNELS;
    image->pixels = tool_allocate(image->height, pitch);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < image->height; y++)
            png_read_row(png, image->pixels + y * pitch, NULL);
    return true;
}

slf_status image_read_png(const char *path, rgba_image *image, slf_error *error) {
    slf_bytes file;
    *image = (rgba_image){0};
    TRY(slf_path_map(path, &file, error));
    png_source source = {path, file, error};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        tool_out_of_memory();
    png_set_read_fn(png, &source, take_bytes);
    bool decoded = decode(png, info, image);
    png_destroy_read_struct(&png, &info, NULL);
    slf_file_unmap(file);
    if (decoded)
        return SLF_OK;
    free(image->pixels);
    *image = (rgba_image){0};
    return SLF_ERROR_MALFORMED;
}

slf_status image_write_png(const char *path, const rgba_image *image, slf_error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *file = tool_allocate(size, 1);
    slf_status status = png_image_write_to_memory(&png, file, &size, 0, image->pixels, 0, NULL)
                            ? slf_path_write(path, (slf_bytes){file, size}, error)
                            : slf_fail(error, SLF_ERROR_FILE, "%s: %s", path, png.message);
    free(file);
    return status;
}
