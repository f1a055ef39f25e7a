"""The games of the Quake 3 family, a record of facts for each.

They are those of ioquake3, id's Enemy Territory release, OpenJK, Qfusion, DarkPlaces and Daemon, with default settings.
Quake Live's source is closed: it has Quake 3's rules, and the classes that its own maps show.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ogretool.model.level import PLAYER_STARTS


@dataclass(frozen=True, slots=True, eq=False)
class Game:
    name: str
    title: str
    formats: tuple[str, ...]
    """The kinds of level file that it loads."""
    folders: tuple[str, ...] = ()
    """What its base folder is called, if no other program uses the name. A mod's folder lies beside it."""
    marks: tuple[str, ...] = ()
    """What only this game has: a suffix of archives, a file that goes with a `{map}`, or a folder."""
    script_folder: str = "scripts"
    image_names: tuple[str, ...] = ("{}.tga", "{}.jpg", "{}.jpeg", "{}.png", "{}.pcx", "{}.bmp")
    """What it tries in turn, for an image's name without its suffix."""
    companions: Mapping[str, str] = field(default_factory=dict)
    """The ending of the image that serves another as its `normal`, `gloss` or `glow` map."""
    built_in_images: Mapping[str, tuple[int, int, int]] = field(default_factory=dict)
    """The mean colour of each image that the engine makes itself, beside Quake 3's white one."""
    dynamic_light_image: str | None = None
    """A stage with this image only says where moving lights are added, and shows nothing without them."""
    overbright: int = 2
    """How many times stored light is doubled for display."""
    overbright_key: str | None = None
    """The key of worldspawn that overrides this."""
    lightmaps_meshes: bool = True
    """If not, a face of the type mesh is lit by vertex whatever it says."""
    flips_tga: bool = True
    """Whether it heeds the corner at which a TGA image says that it starts."""
    keywords: frozenset[str] | None = None
    """With any other keyword it gives up on a shader. None if it passes over those that it does not know."""
    own_keywords: tuple[str, ...] = ()
    """Those by which its shaders are recognised."""
    has_conditions: bool = False
    """Whether shaders have `if` and `template`."""
    starts: tuple[str, ...] = PLAYER_STARTS
    """The classes at which players enter."""
    own_classes: tuple[str, ...] = ()
    """Those by which its levels are recognised."""
    content_names: Mapping[int, str] = field(default_factory=dict)
    surface_names: Mapping[int, str] = field(default_factory=dict)
    """The bits that it names otherwise than Quake 3. Raven's get Quake 3's numbers when a level is read."""
    most_models: int | None = None
    most_face_vertices: int | None = None
    is_ioquake3: bool = False
    """Whether all that is known of that engine and its stock game applies."""

    @property
    def image_suffixes(self) -> tuple[str, ...]:
        return tuple(name.partition("{}")[2] for name in self.image_names)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _images(**names: str) -> dict[str, tuple[int, int, int]]:
    colours = {"white": (255, 255, 255), "grey": (127, 127, 127), "black": (0, 0, 0), "flat": (128, 128, 255)}
    return {name: colours[colour] for colour, text in names.items() for name in _words(text)}


_KEYWORDS = frozenset(_words("""
    surfaceparm skyparms fogparms deformvertexes tesssize clamptime light cull sort nomipmaps nopicmip polygonoffset
    entitymergable portal map clampmap animmap videomap alphafunc depthfunc depthwrite detail blendfunc rgbgen alphagen
    tcgen texgen tcmod
"""))  # fmt: skip
_IMPLICIT = _words("implicitmap implicitmask implicitblend")
_TEAM_STARTS = _words("team_CTF_redplayer team_CTF_blueplayer team_CTF_redspawn team_CTF_bluespawn")
_WOLFENSTEIN_CONTENTS = {0x4: "lightgrid", 0x80: "missileclip", 0x100: "item", 0x400000: "donotenter_large"}
_WOLFENSTEIN_SURFACES = {0x40: "splash", 0x1000: "metal"} | {
    1 << bit: name
    for bit, name in enumerate(_words("""
        wood grass gravel glass snow roof rubble carpet monsterslick monslick_w monslick_n monslick_e monslick_s
        landmine
    """), start=18)
}  # fmt: skip

QUAKE_3 = Game(
    "quake3",
    "Quake 3",
    formats=("IBSP 46",),
    folders=("baseoa", "baseq3"),
    lightmaps_meshes=False,
    flips_tga=False,
    keywords=_KEYWORDS,
    most_models=256,
    most_face_vertices=999,
    is_ioquake3=True,
)
_QUAKE_LIVE = Game(
    "quake-live",
    "Quake Live",
    formats=("IBSP 47",),
    flips_tga=False,
    starts=PLAYER_STARTS + _TEAM_STARTS,
    own_classes=_words("advertisement race_point team_dom_point weapon_hmg ammo_pack"),
)
_ENEMY_TERRITORY = Game(
    "enemy-territory",
    "Enemy Territory",
    formats=("IBSP 47",),
    folders=("etmain",),
    marks=("maps/{map}.script", "maps/{map}.objdata"),
    image_names=("{}.tga", "{}.jpg", "{}.png", "{}.pcx", "{}.bmp"),  # PNG since ET: Legacy
    built_in_images=_images(grey="$dlight"),
    flips_tga=False,
    keywords=_KEYWORDS.union(_IMPLICIT, _words("""
        map16 map32 mapcomp mapnocomp animmapcomp animmapnocomp lightmap fog nomipmap skyfogvars sunshader
        lightgridmulamb lightgridmuldir waterfogvars fogvars nofog allowcompress nocompress distancecull
    """)),
    own_keywords=_IMPLICIT,
    starts=PLAYER_STARTS + _TEAM_STARTS,
    own_classes=_words("script_multiplayer team_WOLF_objective trigger_objective_info info_limbo_camera"),
    content_names=_WOLFENSTEIN_CONTENTS | {0x4000: "mover"},
    surface_names=_WOLFENSTEIN_SURFACES,
    most_models=512,
    most_face_vertices=1024,
)  # fmt: skip
_JEDI_ACADEMY = Game(
    "jedi-academy",
    "Jedi Academy",
    formats=("RBSP 1",),
    script_folder="shaders",
    image_names=("{}.jpg", "{}.png", "{}.tga"),
    overbright=0,
    lightmaps_meshes=False,
    keywords=_KEYWORDS.union(_words("""
        clampanimmap oneshotanimmap glow surfacesprites material sun surfacelight lightcolor deform noglfog notc
        ssfademax ssfadescale ssvariance sshangdown ssanyangle ssfaceup sswind sswindidle ssvertskew ssfxduration
        ssfxgrow ssfxalpharange ssfxweather
    """)),
    starts=PLAYER_STARTS + _TEAM_STARTS + _words("""
        info_player_start_red info_player_start_blue info_player_duel info_player_duel1 info_player_duel2
        info_player_siegeteam1 info_player_siegeteam2
    """),
    most_models=512,
    most_face_vertices=999,
)  # fmt: skip
_WARSOW_STARTS = _words("team_CTF_alphaplayer team_CTF_betaplayer team_CTF_alphaspawn team_CTF_betaspawn")
_WARSOW = Game(
    "warsow",
    "Warsow",
    formats=("FBSP 1", "IBSP 46", "IBSP 47", "RBSP 1"),
    folders=("basewsw", "basewf"),
    image_names=("{}.tga", "{}.jpg", "{}.png", "{}.pcx", "{}.ktx"),
    companions={"normal": "_norm", "gloss": "_gloss"},
    built_in_images=_images(
        black="$blackimage *black",
        grey="$greyimage *grey $particleimage *particle $portalmap $mirrormap",
        flat="$blankbumpimage *blankbump",
    ),
    dynamic_light_image="$dlight",
    own_keywords=_words("material template glossexponent glossintensity offsetmappingscale celshade"),
    has_conditions=True,
    starts=PLAYER_STARTS + _WARSOW_STARTS,
    own_classes=_WARSOW_STARTS + _words("weapon_electrobolt weapon_riotgun weapon_lasergun"),
    most_models=1024,
)
_XONOTIC_STARTS = _words("""
    info_player_team1 info_player_team2 info_player_team3 info_player_team4 info_player_attacker info_player_defender
    info_player_race
""")  # fmt: skip
_XONOTIC = Game(
    "xonotic",
    "Xonotic",
    formats=("IBSP 46", "IBSP 47"),
    marks=("maps/{map}.mapinfo", "maps/{map}.waypoints", "dds/"),
    image_names=(
        *(f"{folder}{{}}.{suffix}" for folder in ("override/", "") for suffix in ("tga", "png", "jpg")),
        *("{}.pcx", "dds/{}.dds"),
    ),
    companions={"normal": "_norm", "gloss": "_gloss", "glow": "_glow"},
    overbright=1,
    own_keywords=_words("""
        dpshadow dpnoshadow dpnortlight dpreflectcube dpmeshcollisions dprefract dpreflect dpcamera dpwater
        dpglossintensitymod dpglossexponentmod dpoffsetmapping dp_water dp_reflect dp_refract
    """),
    starts=PLAYER_STARTS + _TEAM_STARTS + _XONOTIC_STARTS,
    own_classes=_XONOTIC_STARTS + _words("weapon_nex weapon_vortex weapon_crylink weapon_hagar weapon_electro"),
    most_models=8192,
)  # fmt: skip
_UNVANQUISHED_STARTS = _words("team_human_spawn team_alien_spawn")
_UNVANQUISHED = Game(
    "unvanquished",
    "Unvanquished",
    formats=("IBSP 46", "IBSP 47"),
    marks=(".dpk", ".dpkdir"),
    image_names=tuple(f"{{}}.{suffix}" for suffix in _words("webp png tga jpg jpeg dds crn ktx")),
    built_in_images=_images(
        white="$whiteimage $white _white *white",
        black="$blackimage $black _black *black",
        flat="$flatimage $flat _flat *flat",
    ),
    overbright_key="mapoverbrightbits",
    keywords=_KEYWORDS.union(_IMPLICIT, _words("""
        diffusemap normalmap bumpmap normalheightmap heightmap specularmap physicalmap glowmap reflectionmap
        reflectionmapblended skyboxmap screenmap portalmap heathazemap liquidmap lightmap cubemap cameracubemap
        alphatest ignorealphatest nearest linear fitscreen uncompressed highquality forcehighquality fog depthfade
        blend stage clamp edgeclamp zeroclamp alphazeroclamp noclamp if ifstatic rawrgbgen linearrgbgen rawcolormap
        linearcolormap rawspecularmap linearspecularmap rgb red green blue alpha color colored vertexcolor
        inversevertexcolor scroll translate scale centerscale shear rotate maskred maskgreen maskblue maskalpha
        maskcolor maskcoloralpha maskdepth wireframe specularexponentmin specularexponentmax refractionindex
        fresnelpower fresnelscale fresnelbias normalformat normalscale normalintensity fogdensity depthscale
        deformmagnitude description renderbump guisurf noshadows translucent forceopaque forcesolid solid deform
        nofragment nomipmap imagemindimension imagemaxdimension allowcompress nocompress parallax foggradient nofog
        mirror twosided backsided decal_macro decal_alphatest_macro when dpoffsetmapping dpreflectcube
    """)),
    own_keywords=_words("diffusemap normalheightmap physicalmap glowmap"),
    starts=(*_UNVANQUISHED_STARTS, "pos_player_spawn", *PLAYER_STARTS),
    own_classes=_UNVANQUISHED_STARTS + _words("team_human_reactor team_alien_overmind"),
    content_names=_WOLFENSTEIN_CONTENTS,
    surface_names=_WOLFENSTEIN_SURFACES,
    most_models=512,
)  # fmt: skip

GAMES = {
    game.name: game
    for game in (QUAKE_3, _QUAKE_LIVE, _ENEMY_TERRITORY, _JEDI_ACADEMY, _WARSOW, _XONOTIC, _UNVANQUISHED)
}
