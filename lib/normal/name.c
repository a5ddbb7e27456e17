#include "normal/name.h"

#include "base/path.h"
#include "base/text.h"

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
            words[count++] =
                (word){.is_joined = length > 0, .follows_mark = at > name && strchr("_-.", at[-1])};
            length = 0;
        }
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
static bool has_role_word(const char *list, const char *text, bool within_word)
{
    size_t whole = strlen(text);
    for (size_t end = whole; end > 0; end--) {
        if (end < whole && (whole - end < 2 || !is_listed(trimmings, text + end, whole - end)))
            continue;
        for (size_t start = 0; start == 0 || (within_word && start + SHORTEST_ENDING <= end);
             start++)
            if (is_listed(list, text + start, end - start))
                return true;
    }
    return false;
}

static nmt_role role_of_word(const word *w, bool at_end)
{
    for (const role_words *v = vocabulary; v < vocabulary + NMTI_COUNT(vocabulary); v++)
        if (has_role_word(v->anywhere, w->text, true) ||
            (at_end && has_role_word(v->at_end, w->text, false)))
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

nmti_named_role nmti_role_of_name(const char *path)
{
    word words[MOST_WORDS];
    int count = split(path, words), last = count - 1;
    while (last > 0 && is_in(trimmings, &words[last]))
        last--;
    for (int i = last; i >= 0; i--) {
        const word *w = &words[i];
        if (i > 1 && strcmp(w[-1].text, "in") == 0 && is_in(channel_words, w)) {
            i -= 2; /* "normal_height_in_alpha" names one channel, not the file. */
            continue;
        }
        nmt_role role = role_of_word(w, i == last);
        if (role && strcmp(w->text, "mask") == 0 && i + 1 < count && strcmp(w[1].text, "map") == 0)
            return (nmti_named_role){.role = NMT_ROLE_PACKED};
        /* "rock_normal_bump" is still a normal map, which its pixels will show. */
        if (role)
            return (nmti_named_role){i > 0 ? with_word_before(w, role) : role,
                                     .is_doubtful = strncmp(w->text, "bump", strlen("bump")) == 0};
    }
    for (size_t i = 0; last >= 0 && words[last].follows_mark && i < NMTI_COUNT(vocabulary); i++)
        if (is_in(vocabulary[i].letters, &words[last]))
            return (nmti_named_role){vocabulary[i].role, true, true};
    return (nmti_named_role){0};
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
