// Runs bscene.h in a live OGRE for the tests and the benchmark. Each line of output is a key, a tab and a value.
//
//     driver FOLDER show FILE       what OGRE holds after loading
//     driver FOLDER resave FILE OUT
//     driver FOLDER build OUT       save a scene that is made in code
//     driver FOLDER try FILE...     whether each loads, and how many nodes it leaves behind
//     driver FOLDER time STEM       seconds for STEM.bscene, STEM.scene and a plain loop
#include "bscene.h"

#include <OgreDotSceneLoader.h>

#include <chrono>
#include <iostream>

using namespace Ogre;

namespace {

const std::vector<String> USER_KEYS{"flag", "count", "big", "weight", "label"};
constexpr uint16_t TRIGGER = 0x8001;

template <class... Values> void say(const String& key, const Values&... values) {
    std::cout << key << '\t';
    ((std::cout << values << ' '), ...);
    std::cout << '\n';
}

template <class Value> String str(const Value& value) { return StringConverter::toString(value); }

void showUserData(const String& owner, const UserObjectBindings& data) {
    for (const String& key : USER_KEYS) {
        const Any& value = data.getUserAny(key);
        if (!value.has_value()) continue;
        if (auto* truth = any_cast<bool>(&value)) say(owner + "." + key, "bool", *truth);
        if (auto* number = any_cast<int>(&value)) say(owner + "." + key, "int", *number);
        if (auto* wide = any_cast<int64_t>(&value)) say(owner + "." + key, "int64", *wide);
        if (auto* real = any_cast<Real>(&value)) say(owner + "." + key, "real", *real);
        if (auto* text = any_cast<String>(&value)) say(owner + "." + key, "string", *text);
    }
}

void showObject(MovableObject& object) {
    const String& name = object.getName();
    say(name, object.getMovableType(), object.getParentNode()->getName());
    showUserData(name, object.getUserObjectBindings());
    if (auto* entity = dynamic_cast<Entity*>(&object)) {
        for (size_t index = 0; index < entity->getNumSubEntities(); ++index)
            say(name + ".material" + std::to_string(index), entity->getSubEntity(index)->getMaterialName());
        say(name + ".size", str(entity->getBoundingBox().getSize()));
    }
    if (auto* light = dynamic_cast<Light*>(&object)) say(name + ".direction", str(light->getDerivedDirection()));
    if (auto* camera = dynamic_cast<Camera*>(&object)) say(name + ".direction", str(camera->getDerivedDirection()));
    if (auto* system = dynamic_cast<ParticleSystem*>(&object)) say(name + ".quota", system->getParticleQuota());
}

void showNode(SceneNode& node) {
    say(node.getName() + ".world", str(node._getDerivedPosition()));
    showUserData(node.getName(), node.getUserObjectBindings());
    if (node.getAutoTrackTarget()) say(node.getName() + ".tracks", node.getAutoTrackTarget()->getName());
    for (MovableObject* object : node.getAttachedObjects()) showObject(*object);
    for (Node* child : node.getChildren()) showNode(*static_cast<SceneNode*>(child));
}

void playTo(SceneManager& scene, Real time) {
    for (const auto& named : scene.getAnimationStates()) named.second->setTimePosition(time);
    scene._applySceneAnimations();
    scene.getRootSceneNode()->_update(true, true);
}

bscene::Loaded loadWithTriggers(SceneManager& scene, const String& name) {
    bscene::LoadOptions options;
    options.createCustom = [&](const bscene::Custom& record, SceneNode&) -> MovableObject* {
        if (record.type != TRIGGER) return nullptr;
        MovableObject* made = scene.createManualObject(record.name);
        made->getUserObjectBindings().setUserAny(Any(record.bytes));
        say(record.name + ".bytes", record.bytes);
        return made;
    };
    return bscene::load(name, scene.getRootSceneNode(), options);
}

void saveWithTriggers(SceneManager& scene, const String& path) {
    bscene::SaveOptions options;
    options.userKeys = USER_KEYS;
    options.describeCustom = [](const MovableObject& object) -> std::optional<bscene::Custom> {
        const Any& bytes = object.getUserObjectBindings().getUserAny();
        if (!bytes.has_value()) return {};
        return bscene::Custom{TRIGGER, object.getName(), any_cast<String>(bytes)};
    };
    playTo(scene, 1);
    bscene::save(scene.getRootSceneNode(), path, options);
}

void show(SceneManager& scene, const String& name) {
    const auto background = loadWithTriggers(scene, name).background;
    if (background) say("background", str(*background));
    say("ambient", str(scene.getAmbientLight()));
    say("fog", scene.getFogMode(), scene.getFogStart(), scene.getFogEnd());
    if (scene.isSkyBoxEnabled()) say("sky box", scene.getSkyBoxGenParameters().skyBoxDistance);
    if (scene.isSkyDomeEnabled()) say("sky dome", scene.getSkyDomeGenParameters().skyDomeCurvature);
    if (scene.isSkyPlaneEnabled()) say("sky plane", scene.getSkyPlaneGenParameters().skyPlaneScale);
    playTo(scene, 1);
    showNode(*scene.getRootSceneNode());
}

void build(SceneManager& scene, const String& path) {
    ManualObject* shape = scene.createManualObject("shape");
    shape->begin("BaseWhite");
    for (const Vector3& corner : {Vector3(0, 0, 0), Vector3(3, 0, 0), Vector3(0, 4, 0)}) shape->position(corner);
    shape->triangle(0, 1, 2);
    shape->end();
    SceneNode* first = scene.getRootSceneNode()->createChildSceneNode("first", Vector3(1, 2, 3));
    SceneNode* second = first->createChildSceneNode("second");
    first->attachObject(shape);
    first->attachObject(scene.createEntity("made", shape->convertToMesh("../run time")));
    first->attachObject(scene.createEntity("cube", SceneManager::PT_CUBE));
    Light* sun = scene.createLight("sun");
    sun->setType(Light::LT_DIRECTIONAL);
#ifdef BSCENE_OWN_POSES
    sun->setDirection(Vector3::NEGATIVE_UNIT_Y);
#endif
    first->attachObject(sun);
    Animation* both = scene.createAnimation("both", 2);
    both->createNodeTrack(0, first)->createNodeKeyFrame(0)->setTranslate(Vector3(0, 1, 0));
    both->createNodeTrack(1, second)->createNodeKeyFrame(0)->setTranslate(Vector3(0, 2, 0));
    bscene::save(scene.getRootSceneNode(), path);
}

void attempt(SceneManager& scene, const String& name) {
    String outcome = "loaded";
    try {
        bscene::load(name, scene.getRootSceneNode());
    } catch (const bscene::Error& error) {
        outcome = String("refused ") + error.what();
    } catch (const Exception&) {
        outcome = "thrown";
    }
    say(name, scene.getRootSceneNode()->getChildren().size(), outcome);
    scene.clearScene();
    scene.destroyAllCameras();
}

/// The best of a few runs, each in a scene manager of its own.
void timeAll(Root& root, const String& stem) {
    struct Placed {
        String node, entity;
        Vector3 position, scale;
        Quaternion turn;
    };
    std::vector<Placed> placed;
    const std::map<String, std::function<void(SceneManager&)>> ways{
        {"header", [&](SceneManager& scene) { bscene::load(stem + ".bscene", scene.getRootSceneNode()); }},
        {"loop", [&](SceneManager& scene) {
             for (const Placed& each : placed) {
                 SceneNode* node = scene.getRootSceneNode()->createChildSceneNode(each.node, each.position, each.turn);
                 node->setScale(each.scale);
                 node->attachObject(scene.createEntity(each.entity, "cube.mesh"));
             }
         }},
        {"plugin", [&](SceneManager& scene) {
             auto stream = ResourceGroupManager::getSingleton().openResource(stem + ".scene");
             DotSceneLoader().load(stream, RGN_DEFAULT, scene.getRootSceneNode());
         }}};
    std::map<String, double> best;
    for (int round = 0; round < 3; ++round) {
        for (const auto& [name, way] : ways) {
            // Never destroyed: taking a large flat scene down takes OGRE quadratic time.
            SceneManager& scene = *root.createSceneManager();
            const auto start = std::chrono::steady_clock::now();
            way(scene);
            const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            best[name] = round ? std::min(best[name], seconds) : seconds;
            const auto& nodes = scene.getRootSceneNode()->getChildren();
            for (size_t number = placed.size(); number < nodes.size(); ++number) {
                auto& node = *static_cast<SceneNode*>(nodes[number]);
                const String& entity = node.getAttachedObjects().at(0)->getName();
                placed.push_back({node.getName(), entity, node.getPosition(), node.getScale(), node.getOrientation()});
            }
            if (nodes.size() != placed.size()) throw std::runtime_error(name + " made too few nodes");
        }
    }
    for (const auto& [name, seconds] : best) say(name, seconds);
}

Root& startEngine(const String& folder) {
    (new LogManager)->createLog("", true, false, true);
    Root& root = *new Root("", "", "");
    root.loadPlugin(PLUGIN_FOLDER "/RenderSystem_GL");
    root.setRenderSystem(root.getAvailableRenderers().at(0));
    root.initialise(false);
    root.createRenderWindow("driver", 16, 16, false);
    ResourceGroupManager::getSingleton().addResourceLocation(folder, "FileSystem");
    ResourceGroupManager::getSingleton().initialiseAllResourceGroups();
    return root;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<String> words(argv + 1, argv + argc);
    Root& root = startEngine(words.at(0));
    SceneManager& scene = *root.createSceneManager();
    const String& command = words.at(1);
    if (command == "show") show(scene, words.at(2));
    if (command == "resave") loadWithTriggers(scene, words.at(2)), saveWithTriggers(scene, words.at(3));
    if (command == "build") build(scene, words.at(2));
    if (command == "time") timeAll(root, words.at(2));
    for (size_t number = 2; command == "try" && number < words.size(); ++number) attempt(scene, words[number]);
    std::cout.flush();
    std::_Exit(0);
}
