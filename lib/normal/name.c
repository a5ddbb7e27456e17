#include "normal/name.h"

#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>

#define MOST_WORDS 64
#define LONGEST_WORD 40
#define SHORTEST_ENDING 6 /* a role word this long is also found at the end of another word */

/* Each list has a space before and after every word. */
typedef struct role_words {
    nmt_role role;
    const char *anywhere;
    const char *at_end;  /* these are nouns or adjectives in "metal_plate" and "rough_wood" */
    const char *letters; /* as in Unreal's T_Rock_N */
} role_words;

static const role_words vocabulary[] = {
    {NMT_ROLE_NORMAL, " normal normals nor norm nrm nrml nml nm nmap ddn ddna normheight ", "",
     " n "},
    {NMT_ROLE_PACKED,
     " orm rma mra mrao metallicroughness metalroughness metalrough roughnessmetallic "
     "metallicsmoothness "
     "metallicgloss specgloss specularglossiness maskmap ",
     " arm ord ordp dpr mr rm ", ""},
    {NMT_ROLE_COLOR, " color colour basecolor basecolour albedo diffuse diff ", " col clr alb dif ",
     " d bc b "},
    {NMT_ROLE_ROUGHNESS, " roughness rgh ", " rough ", " r "},
    {NMT_ROLE_GLOSS, " glossiness smoothness ", " gloss ", " g "},
    {NMT_ROLE_METAL, " metallic metalness metalic ", " metal met mtl ", " m mt "},
    {NMT_ROLE_OCCLUSION, " occlusion ao occ ", "", ""},
    {NMT_ROLE_HEIGHT, " height heights displacement displace disp hmap ",
     " elevation dem parallax bump bumps ", " h dp "},
    {NMT_ROLE_EMISSIVE, " emissive emission emissivity ", " emit glow illum ", " e "},
    {NMT_ROLE_OPACITY, " opacity transparency ", " alpha ", " o "},
    {NMT_ROLE_SPECULAR, " specular specularlevel ", " spec refl reflection ", " s "},
    {NMT_ROLE_OTHER,
     " curvature cavity thickness translucency transmission anisotropy flowmap lightmap sss ",
     " flow mask id position fuzz lut scattering subsurface preview thumbnail ", ""},
};

/* What may follow a role word and still leave it at the end. "k" is from "2k". */
static const char trimmings[] =
    " map maps tex texture k x v lod udim gl dx ogl opengl directx jpg jpeg "
    "png tga tif exr srgb linear raw bit copy fixed ";
static const char channel_words[] = " blue alpha b a ";
static const char gl_words[] = " gl ogl opengl normalgl norgl nrmgl ";
static const char dx_words[] = " dx directx normaldx nordx nrmdx ";

typedef struct word {
    char text[LONGEST_WORD + 1]; /* in lower case */
    bool is_joined;              /* only a change of case parts it from the one before */
    const char *start, *end;     /* in the path */
    bool follows_mark;           /* an underscore, dash or dot */
} word;

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Letters with accents count as lower case. */
static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (unsigned char)c >= 0x80;
}

/* Words part at anything but a letter, and where the case rises. Of very many, the last are kept.
 */
static int split(const char *path, word words[MOST_WORDS])
{
    const char *name = nmti_path_name(path), *dot = strrchr(name, '.');
    int count = 0;
    size_t length = 0;
    for (const char *at = name; *at && at != dot; at++) {
        if (!is_upper(*at) && !is_lower(*at)) {
            length = 0;
            continue;
        }
        if (length == 0 || (is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1])))) {
            if (count == MOST_WORDS)
                memmove(words, words + 1, (size_t)--count * sizeof *words);
            words[count++] = (word){.is_joined = length > 0,
                                    .start = at,
                                    .follows_mark = at > name && strchr("_-.", at[-1])};
            length = 0;
        }
        words[count - 1].end = at + 1;
        if (length < LONGEST_WORD)
            words[count - 1].text[length++] = (char)nmti_lower(*at);
    }
    return count;
}

static bool is_listed(const char *list, const char *text, size_t length)
{
    for (const char *at = list; (at = strchr(at, ' ')) && *++at;)
        if (strncmp(at, text, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool is_in(const char *list, const word *w)
{
    return is_listed(list, w->text, strlen(w->text));
}

/* Finds the role word in "heightmap", "normalgl" and "woodalbedo" too. */
static const char *find_role_word(const char *list, const char *text, bool within_word)
{
    size_t whole = strlen(text);
    for (size_t end = whole; end > 0; end--) {
        if (end < whole && (whole - end < 2 || !is_listed(trimmings, text + end, whole - end)))
            continue;
        for (size_t start = 0; start == 0 || (within_word && start + SHORTEST_ENDING <= end);
             start++)
            if (is_listed(list, text + start, end - start))
                return text + start;
    }
    return NULL;
}

static nmt_role role_of_word(const word *w, bool at_end)
{
    for (const role_words *v = vocabulary; v < vocabulary + NMTI_COUNT(vocabulary); v++)
        if (find_role_word(v->anywhere, w->text, true) ||
            (at_end && find_role_word(v->at_end, w->text, false)))
            return v->role;
    return NMT_ROLE_UNKNOWN;
}

static bool is_packable(nmt_role role)
{
    return role >= NMT_ROLE_ROUGHNESS && role <= NMT_ROLE_OCCLUSION;
}

/* Two role words in a row often name one thing. */
static nmt_role with_word_before(const word *w, nmt_role role)
{
    nmt_role before = role_of_word(w - 1, w->is_joined && !w[-1].is_joined);
    if (before != role && is_packable(before) && is_packable(role))
        return NMT_ROLE_PACKED;
    if (before == NMT_ROLE_SPECULAR && role == NMT_ROLE_GLOSS)
        return NMT_ROLE_PACKED;
    bool is_qualified =
        (role == NMT_ROLE_COLOR && (before == NMT_ROLE_EMISSIVE || before == NMT_ROLE_SPECULAR)) ||
        (role == NMT_ROLE_OTHER && before == NMT_ROLE_OPACITY);
    return is_qualified ? before : role;
}

static int last_word(const word *words, int count)
{
    int last = count - 1;
    while (last > 0 && is_in(trimmings, &words[last]))
        last--;
    return last;
}

/* `*at` gets the word that gives the role. */
static nmti_named_role find_role(const word *words, int count, int *at)
{
    int last = last_word(words, count);
    for (int i = last; i >= 0; i--) {
        const word *w = &words[i];
        if (i > 1 && strcmp(w[-1].text, "in") == 0 && is_in(channel_words, w)) {
            i -= 2; /* "normal_height_in_alpha" names one channel, not the file. */
            continue;
        }
        *at = i;
        nmt_role role = role_of_word(w, i == last);
        if (role && strcmp(w->text, "mask") == 0 && i + 1 < count && strcmp(w[1].text, "map") == 0)
            return (nmti_named_role){.role = NMT_ROLE_PACKED};
        /* "rock_normal_bump" is still a normal map, which its pixels will show. */
        if (role)
            return (nmti_named_role){i > 0 ? with_word_before(w, role) : role,
                                     .is_doubtful = strncmp(w->text, "bump", strlen("bump")) == 0};
    }
    *at = last;
    for (size_t i = 0; last >= 0 && words[last].follows_mark && i < NMTI_COUNT(vocabulary); i++)
        if (is_in(vocabulary[i].letters, &words[last]))
            return (nmti_named_role){vocabulary[i].role, true, true};
    return (nmti_named_role){0};
}

nmti_named_role nmti_role_of_name(const char *path)
{
    word words[MOST_WORDS];
    return find_role(words, split(path, words), &(int){0});
}

nmt_role nmt_role_of_name(const char *path)
{
    return nmti_role_of_name(path).role;
}

nmt_convention nmti_convention_of_name(const char *path)
{
    word words[MOST_WORDS];
    bool gl = false, dx = false;
    for (int i = split(path, words); i-- > 0;) {
        gl |= is_in(gl_words, &words[i]);
        /* The change of case parts "DirectX" in two. */
        dx |= is_in(dx_words, &words[i]) || (i > 0 && strcmp(words[i].text, "x") == 0 &&
                                             strcmp(words[i - 1].text, "direct") == 0);
    }
    return gl == dx ? NMT_CONVENTION_UNKNOWN : gl ? NMT_GL : NMT_DX;
}

const char *nmti_convention_word(nmt_convention convention)
{
    return convention == NMT_DX ? "DirectX" : "OpenGL";
}

#define MARKS "_-. "

/* Guides to naming disagree on these: bump or base, metal or mask, opacity or occlusion, gloss or
 * glow. */
static const char disputed_letters[] = " b m o g ";

typedef struct packed_words {
    const char *words;
    nmt_role channels[4];
} packed_words;

#define O NMT_ROLE_OCCLUSION
#define R NMT_ROLE_ROUGHNESS
#define M NMT_ROLE_METAL
static const packed_words packings[] = {
    {" orm arm occlusionroughnessmetallic ", {O, R, M}},
    {" rma ", {R, M, O}},
    {" mra mrao ", {M, R, O}},
    {" metallicroughness metalroughness metalrough roughnessmetallic ", {0, R, M}}, /* glTF */
    {" metallicsmoothness metallicgloss ", {M, 0, 0, NMT_ROLE_GLOSS}},              /* Unity */
    {" maskmap mask ", {M, O, 0, NMT_ROLE_GLOSS}},
};
#undef O
#undef R
#undef M

/* Returns the first of the words up to `last` that spell a layout together, or NULL. */
static const word *find_packing(const word *words, const word *last, nmt_role channels[4])
{
    for (const word *first = last - NMTI_MIN(last - words, 2); first <= last; first++) {
        word joined = {0};
        for (const word *w = first; w <= last; w++)
            strncat(joined.text, w->text, LONGEST_WORD - strlen(joined.text));
        for (const packed_words *p = packings; p < packings + NMTI_COUNT(packings); p++) {
            if (is_in(p->words, &joined)) {
                memcpy(channels, p->channels, sizeof p->channels);
                return first;
            }
        }
    }
    return NULL;
}

/* As in "BaseColor", "Ambient_Occlusion", "Mixed_AO", "emissive_color" and "GL_Normal". */
static bool qualifies(const word *before, nmt_role role)
{
    const word *w = before + 1;
    if (role == NMT_ROLE_NORMAL)
        return is_in(gl_words, before) || is_in(dx_words, before);
    if (role == NMT_ROLE_OCCLUSION)
        return is_in(" ambient mixed ", before);
    return role_of_word(w, true) != role ||
           (is_in(" color colour ", w) && is_in(" base diffuse albedo ", before));
}

/* The text up to `end`, then any that is left of the rest. */
static const char *join_set(nmti_task *task, const char *name, const char *end, const char *rest)
{
    while (end > name && strchr(MARKS, end[-1]))
        end--;
    return rest
               ? nmti_format(task, "%.*s%s", (int)(end - name), name, rest + (end == name && *rest))
               : NULL;
}

static bool is_size(const word *w)
{
    size_t digits = strspn(w->text, "0123456789");
    return (digits > 0 && digits <= 2 && strcmp(w->text + digits, "k") == 0) ||
           is_in(" 256 512 1024 2048 4096 8192 ", w);
}

/* Takes the size and tile out of what follows the role. Returns the parts that tell one set from
 * another, such as "_lod1". */
static const char *read_ending(nmti_task *task, const char *at, const char *end,
                               nmti_set_member *member)
{
    static const char about_file[] = " map maps tex texture jpg jpeg png tga tif exr srgb linear "
                                     "raw 8bit 16bit 32bit 8bits 16bits ";
    const char *rest = "", *role_end = at;
    for (size_t length; rest && (at += strspn(at, MARKS)) < end; at += length) {
        word w = {0};
        length = strcspn(at, MARKS);
        for (size_t i = 0; i < NMTI_MIN(length, LONGEST_WORD); i++)
            w.text[i] = (char)nmti_lower(at[i]);
        long number = length == 4 && strspn(at, "0123456789") == 4 ? strtol(at, NULL, 10) : 0;
        if (number >= NMT_FIRST_UDIM && number <= NMT_LAST_UDIM && (at[-1] == '.' || !is_size(&w)))
            member->tile = (int)number;
        else if (is_size(&w))
            memcpy(member->size, w.text, length + 1);
        else if (!is_in(about_file, &w) && !is_in(gl_words, &w) && !is_in(dx_words, &w) &&
                 !(at == role_end && is_in(" 16 ", &w)))
            rest = nmti_format(task, "%s_%.*s", rest, (int)length, at);
    }
    return rest;
}

bool nmti_set_member_of(nmti_task *task, const char *path, nmti_set_member *member)
{
    word words[MOST_WORDS];
    int count = split(path, words), at = 0;
    nmti_named_role claim = find_role(words, count, &at);
    nmt_role role = claim.role;
    *member = (nmti_set_member){claim, .longer_set = ""};
    if (!role)
        return false;
    const word *w = &words[at], *first = w;
    if (role == NMT_ROLE_SPECULAR || role == NMT_ROLE_OTHER ||
        (claim.is_letter && is_in(disputed_letters, w)) ||
        (role == NMT_ROLE_PACKED && !(first = find_packing(words, w, member->channels))))
        return false;
    const char *name = nmti_path_name(path), *dot = strrchr(name, '.'), *start = first->start;
    for (const role_words *v = vocabulary; first == w && v < vocabulary + NMTI_COUNT(vocabulary);
         v++) {
        const char *found = v->role == role ? find_role_word(v->anywhere, w->text, true) : NULL;
        start += found ? found - w->text : 0;
    }
    const char *rest = read_ending(task, w->end, dot ? dot : name + strlen(name), member);
    if (role != NMT_ROLE_PACKED && !claim.is_letter && at > 0 && start == w->start &&
        qualifies(w - 1, role)) {
        member->longer_set = w->is_joined ? "" : join_set(task, name, start, rest);
        start = w[-1].start;
    }
    /* Pixels can confirm a normal map, and that a file is grey, but no other role. */
    bool is_grey = is_packable(role) || role == NMT_ROLE_HEIGHT;
    member->is_weak =
        role != NMT_ROLE_NORMAL && (claim.is_letter || at < last_word(words, count) ||
                                    (!is_grey && !role_of_word(w, false) && first == w));
    member->set = join_set(task, name, start, rest);
    return member->set && member->longer_set;
}
