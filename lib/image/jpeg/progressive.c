/* A progressive file's detail (AC) scans each refine one component, and need no other. So each
 * component gets a file of its own scans, and a decoder on a thread. All the decoders fill one set
 * of coefficients, through the hooks of libjpeg's memory manager. The last takes the DC scans. */
#include "base/endian.h"
#include "base/text.h"
#include "base/threads.h"
#include "image/jpeg/decoder.h"

#define MOST_COMPONENTS 4
#define DC_LANE MOST_COMPONENTS

/* Offsets from the marker of a scan of one component. */
enum {
    COMPONENT_COUNT_AT = 4,
    COMPONENT_AT = 5,
    FIRST_COEFFICIENT_AT = 7
};

typedef struct scan {
    size_t start, end;
    int lane;
} scan;

/* libjpeg leaves the contents of this type to its memory manager. */
struct jvirt_barray_control {
    JBLOCKARRAY rows;
    JDIMENSION width, height;
};

typedef struct progression {
    nmti_picture *picture;
    const struct jpeg_decompress_struct *header;
    scan scans[NMTI_JPEG_MOST_SCANS];
    size_t scan_count, end;
    struct jvirt_barray_control arrays[MOST_COMPONENTS];
} progression;

/* The next marker that is neither a restart nor part of the data; the file's size if none is. */
static size_t next_marker(nmti_bytes file, size_t from)
{
    const uint8_t *last = file.data + file.size - 1;
    for (const uint8_t *at = file.data + NMTI_MIN(from, file.size);
         at < last && (at = memchr(at, NMTI_JPEG_MARKER, (size_t)(last - at))); at++)
        if (at[1] != 0 && at[1] != NMTI_JPEG_MARKER &&
            (at[1] < JPEG_RST0 || at[1] >= JPEG_RST0 + NMTI_JPEG_RESTART_NUMBERS))
            return (size_t)(at - file.data);
    return file.size;
}

static int lane_of(const progression *p, const uint8_t *marker, size_t size)
{
    if (size > FIRST_COEFFICIENT_AT && marker[COMPONENT_COUNT_AT] == 1 &&
        marker[FIRST_COEFFICIENT_AT])
        for (int c = 0; c < p->header->num_components; c++)
            if (p->header->comp_info[c].component_id == marker[COMPONENT_AT])
                return c;
    return DC_LANE;
}

static bool find_scans(progression *p)
{
    nmti_task *task = p->picture->task;
    nmti_bytes file = p->picture->file.bytes;
    for (size_t at = next_marker(file, NMTI_JPEG_MARKER_SIZE), next; at < file.size; at = next) {
        const uint8_t *marker = file.data + at;
        p->end = at + NMTI_JPEG_MARKER_SIZE;
        if (marker[1] == JPEG_EOI)
            return true;
        if (file.size - p->end < sizeof(uint16_t))
            break;
        next = next_marker(file, p->end + nmti_get_be16(file.data + p->end));
        if (marker[1] != NMTI_JPEG_START_OF_SCAN)
            continue;
        if (p->scan_count == NMTI_JPEG_MOST_SCANS)
            return nmti_fail(task, NMT_ERR_INPUT, "corrupt JPEG: it has too many scans");
        p->scans[p->scan_count++] = (scan){at, next, lane_of(p, marker, next - at)};
    }
    return nmti_fail(task, NMT_ERR_INPUT, "corrupt JPEG: it is cut short");
}

static JDIMENSION round_up(JDIMENSION count, int multiple)
{
    return (count + (JDIMENSION)multiple - 1) / (JDIMENSION)multiple * (JDIMENSION)multiple;
}

static JBLOCK *allocate_arrays(progression *p)
{
    size_t count = 0;
    for (int c = 0; c < p->header->num_components; c++) {
        const jpeg_component_info *component = &p->header->comp_info[c];
        jvirt_barray_ptr array = &p->arrays[c];
        array->width = round_up(component->width_in_blocks, component->h_samp_factor);
        array->height = round_up(component->height_in_blocks, component->v_samp_factor);
        if (!(array->rows = nmti_alloc(p->picture->task, array->height, sizeof(JBLOCKROW))))
            return NULL;
        count += (size_t)array->width * array->height;
    }
    JBLOCK *blocks = nmti_zalloc(p->picture->task, count, sizeof *blocks), *next = blocks;
    for (int c = 0; blocks && c < p->header->num_components; c++)
        for (JDIMENSION row = 0; row < p->arrays[c].height; row++, next += p->arrays[c].width)
            p->arrays[c].rows[row] = next;
    return blocks;
}

/* libjpeg asks for each component's array in turn. `client_data` is the next. */
static jvirt_barray_ptr request_array(j_common_ptr codec, int pool, boolean zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION rows_at_once)
{
    (void)pool, (void)zeroed, (void)rows_at_once;
    jvirt_barray_ptr array = codec->client_data;
    if (width != array->width || height != array->height)
        ERREXIT(codec, JERR_BAD_VIRTUAL_ACCESS);
    codec->client_data = array + 1;
    return array;
}

static JBLOCKARRAY access_array(j_common_ptr codec, jvirt_barray_ptr array, JDIMENSION row,
                                JDIMENSION count, boolean writable)
{
    (void)codec, (void)count, (void)writable;
    return array->rows + row;
}

/* The file's size without the scans of other lanes. */
static size_t size_of_lane(const progression *p, int lane, bool *has_scans)
{
    size_t size = p->end;
    for (const scan *s = p->scans; s < p->scans + p->scan_count; s++) {
        size -= s->lane == lane ? 0 : s->end - s->start;
        *has_scans |= s->lane == lane;
    }
    return size;
}

static nmti_jpeg_decoder *begin_lane(progression *p, int lane, uint8_t *room)
{
    const uint8_t *file = p->picture->file.bytes.data;
    uint8_t *next = room;
    size_t from = 0;
    for (const scan *s = p->scans; s < p->scans + p->scan_count; s++) {
        if (s->lane != lane) {
            next = nmti_append(next, file + from, s->start - from);
            from = s->end;
        }
    }
    next = nmti_append(next, file + from, p->end - from);
    nmti_input input = {{room, (size_t)(next - room)}, false};
    nmti_jpeg_decoder *d = nmti_jpeg_begin_decoder(p->picture->task, input, false);
    if (!d)
        return NULL;
    d->jpeg.client_data = p->arrays;
    d->jpeg.mem->request_virt_barray = request_array;
    d->jpeg.mem->access_virt_barray = access_array;
    d->jpeg.do_block_smoothing = FALSE; /* it would guess at the detail of other lanes */
    d->errors.dc_is_elsewhere = lane != DC_LANE;
    return d;
}

static void read_coefficients(nmti_jpeg_decoder *d)
{
    if (setjmp(d->errors.escape) == 0)
        jpeg_read_coefficients(&d->jpeg);
}

static void decode_lane(void *self, size_t lane, size_t end, int worker)
{
    (void)end, (void)worker;
    progression *p = self;
    bool has_scans = false;
    size_t size = size_of_lane(p, (int)lane, &has_scans);
    uint8_t *room = has_scans ? nmti_alloc(p->picture->task, size, 1) : NULL;
    nmti_jpeg_decoder *d = room ? begin_lane(p, (int)lane, room) : NULL;
    if (d)
        read_coefficients(d);
    nmti_free(p->picture->task, room);
}

nmti_jpeg_decoder *nmti_jpeg_begin_progressive(nmti_picture *picture, void **memory)
{
    nmti_task *task = picture->task;
    progression *p = NMTI_NEW(task, progression);
    const nmti_jpeg_decoder *whole = p ? nmti_jpeg_begin_decoder(task, picture->file, false) : NULL;
    if (!whole)
        return NULL;
    p->picture = picture;
    p->header = &whole->jpeg;
    if (!find_scans(p) || !(*memory = allocate_arrays(p)) ||
        !nmti_parallel_for(task, (size_t)p->header->num_components, 1, decode_lane, p))
        return NULL;
    bool has_scans = false;
    uint8_t *room = nmti_alloc(task, size_of_lane(p, DC_LANE, &has_scans), 1);
    return room ? begin_lane(p, DC_LANE, room) : NULL;
}
