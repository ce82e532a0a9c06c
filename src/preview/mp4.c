// MP4 output: raw frames streamed to ffmpeg, which is started without a shell.
#include "base/decimal.h"
#include "formats/system/file.h"
#include "formats/system/program.h"
#include "preview/sink.h"
#include <endian.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct video {
    ens_output *output;
    pid_t encoder; // 0 when it is not running
    int feed;      // its standard input, or -1: a socket, since a broken pipe would raise a signal
    FILE *log;     // what it prints
} video;

static ensue_status find_ffmpeg(ensue_context *context, ens_arena *arena, const char *path,
                                const char **program) {
    *program = ens_find_program(arena, "ffmpeg");
    ENS_TRY(ens_arena_status(arena));
    if (*program)
        return ENSUE_OK;
    return ens_fail(context, ENSUE_FAILED,
                    "%s: writing MP4 needs ffmpeg, which is not on PATH; install it, or write a "
                    ".gif or numbered .png frames",
                    path);
}

ensue_status ens_check_ffmpeg(ensue_context *context, const char *path) {
    ENS_SCRATCH(scratch);
    const char *program;
    return find_ffmpeg(context, &scratch, path, &program);
}

// Ends the encoder's input and waits for it. True if it ended well.
static bool await_encoder(video *film) {
    if (film->feed >= 0)
        close(film->feed);
    film->feed = -1;
    const bool ended_well = film->encoder && ens_await_program(film->encoder) == 0;
    film->encoder = 0;
    return ended_well;
}

static void abandon(void *state) {
    video *film = state;
    if (film->encoder)
        kill(film->encoder, SIGKILL);
    await_encoder(film);
    if (film->log)
        fclose(film->log);
}

static ensue_status fail_with_log(ensue_context *context, const video *film) {
    char line[256] = "it gave no reason";
    if (fseek(film->log, 0, SEEK_SET) == 0 && fgets(line, sizeof line, film->log))
        line[strcspn(line, "\r\n")] = '\0';
    return ens_fail(context, ENSUE_FAILED,
                    "%s: ffmpeg failed (%s); check it and the disk's free space, or write a .gif",
                    film->output->path, line);
}

static ensue_status add_frame(ensue_context *context, void *state, int frame,
                              const ens_canvas *picture) {
    (void)frame;
    video *film = state;
    for (size_t sent = 0, size = ens_canvas_bytes(picture); sent < size;) {
        const ssize_t count = send(film->feed, picture->rgb + sent, size - sent, MSG_NOSIGNAL);
        if (count >= 0) {
            sent += (size_t)count;
        } else if (errno != EINTR) {
            await_encoder(film);
            return fail_with_log(context, film);
        }
    }
    return ENSUE_OK;
}

// ffmpeg reports success when the disk fills as it ends the file, and may have no room to log it.
// A whole file is boxes from end to end, of which one is the movie's index.
static bool is_whole(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    struct {
        uint32_t size;
        char kind[4];
        uint64_t long_size; // if `size` is 1
    } box;
    uint64_t at = 0;
    bool has_index = false;
    while (fseeko(file, (off_t)at, SEEK_SET) == 0 && fread(&box, sizeof box, 1, file) == 1) {
        const uint64_t size = be32toh(box.size) == 1 ? be64toh(box.long_size) : be32toh(box.size);
        if (!size)
            break;
        has_index |= memcmp(box.kind, "moov", sizeof box.kind) == 0;
        at += size;
    }
    const bool ends_there = fseeko(file, 0, SEEK_END) == 0 && (uint64_t)ftello(file) == at;
    fclose(file);
    return has_index && ends_there;
}

static ensue_status finish(ensue_context *context, void *state) {
    video *film = state;
    return await_encoder(film) && is_whole(film->output->temporary)
               ? ens_output_commit(context, film->output)
               : fail_with_log(context, film);
}

// Gives 0 or an error number.
static int start_encoder(video *film, const char *const *words) {
    int ends[2];
    film->log = tmpfile();
    if (!film->log || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    film->feed = ends[0];
    const int error = ens_start_program(words, ends[1], fileno(film->log), &film->encoder);
    close(ends[1]);
    if (error)
        film->encoder = 0;
    return error;
}

ensue_status ens_open_mp4(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_reel *reel, ens_sink *sink) {
    const char *program = NULL;
    ENS_TRY(find_ffmpeg(context, arena, path, &program));
    video *film = ENS_NEW(arena, video, 1);
    if (!film)
        return ENSUE_NO_MEMORY;
    film->feed = -1;
    *sink = (ens_sink){film, NULL, add_frame, finish};
    ENS_TRY(ens_output_open(context, arena, path, &film->output));
    ENS_TRY(ens_arena_defer(arena, abandon, film));

    char rate[ENS_LONGEST_FLOAT + 1];
    *ens_put_float(rate, (float)reel->shot->fps) = 0;
    // Players need even sizes, 4:2:0 colour and its space stated. The bytes depend on the encoder's
    // threads, so their number is fixed. "file:" keeps a name from being read as a flag or address.
    // clang-format off
    const char *const words[] = {
        program, "-v", "error", "-xerror", "-y", "-f", "rawvideo", "-pixel_format", "rgb24",
        "-video_size", ens_format(arena, "%dx%d", reel->width, reel->height),
        "-framerate", rate, "-i", "pipe:0",
        "-vf", ens_format(arena, "scale=%d:%d:out_color_matrix=bt709:flags=bicubic+accurate_rnd",
                          reel->width + reel->width % 2, reel->height + reel->height % 2),
        "-pix_fmt", "yuv420p", "-colorspace", "bt709", "-color_primaries", "bt709",
        "-color_trc", "iec61966-2-1", "-crf", "16", "-threads", "4", "-movflags", "+faststart",
        "-f", "mp4", ens_format(arena, "file:%s", film->output->temporary), NULL};
    // clang-format on
    ENS_TRY(ens_arena_status(arena));
    const int error = start_encoder(film, words);
    if (error)
        return ens_fail(context, ENSUE_FAILED, "%s: %s does not start (%s); install ffmpeg again",
                        path, program, strerror(error));
    return ENSUE_OK;
}
